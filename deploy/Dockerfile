# Build from the project's root: docker build -f deploy/Dockerfile -t doings .
# Debian, because Numba has no wheels for Alpine.
FROM python:3.11-slim

COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir "/source[serve]" \
    && useradd --system doings \
    && install -d -o doings -m 700 /data

USER doings
ENV DOINGS_STORE=/data NUMBA_CACHE_DIR=/data/compiled
VOLUME /data
EXPOSE 8099

# It refuses to start without DOINGS_TOKEN, since this address is not loopback.
ENTRYPOINT ["doings"]
CMD ["serve", "--host", "0.0.0.0"]
