# First put the package beside this file: pip wheel --no-deps --wheel-dir deploy/app .
# Debian, because Numba has no wheels for Alpine.
FROM python:3.11-slim

COPY doings-*.whl start.py /app/
RUN pip install --no-cache-dir "$(ls /app/doings-*.whl)[serve]"

ENV DOINGS_STORE=/data/store NUMBA_CACHE_DIR=/data/compiled
CMD ["python", "/app/start.py"]
