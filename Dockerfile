# One image serves as the Home Assistant app and under plain Docker. Debian, because Numba has no wheels for Alpine.
ARG BASE=python:3.13-slim
FROM ${BASE}

# Loops are compiled here, for any processor of this architecture, so that the first start need not.
ENV PATH=/opt/doings/bin:$PATH NUMBA_CACHE_DIR=/opt/doings/compiled NUMBA_CPU_NAME=generic
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
# Polars' usual runtime needs AVX2, which many small boxes and virtual machines lack.
RUN python3 -m venv /opt/doings \
    && pip install --no-cache-dir "/source[serve]" "polars[rtcompat]" \
    && pip uninstall --yes polars-runtime-32 \
    && doings demo --out /tmp/demo \
    && doings recognize /tmp/demo/events.csv --home /tmp/demo/home.toml --online --out /tmp/demo/online.csv \
    && doings notices /tmp/demo/events.csv --home /tmp/demo/home.toml --out /tmp/demo/notices.csv \
    && rm -r /tmp/demo \
    && useradd --system doings \
    && chown -R doings /opt/doings/compiled
COPY deploy/start.py /opt/doings/

ARG BUILD_VERSION BUILD_ARCH
LABEL io.hass.type=app io.hass.version=${BUILD_VERSION} io.hass.arch=${BUILD_ARCH}
ENV DOINGS_STORE=/data
VOLUME /data
EXPOSE 8099

# Outside Home Assistant it refuses to start without DOINGS_TOKEN, since this address is not loopback.
ENTRYPOINT ["python", "/opt/doings/start.py"]
CMD ["serve", "--host", "0.0.0.0"]
