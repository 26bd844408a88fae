FROM node:22-bookworm-slim AS admin
WORKDIR /src/admin-ui
COPY admin-ui/package.json admin-ui/package-lock.json ./
RUN npm ci
COPY schema.graphql /src/
COPY admin-ui ./
RUN npm run build

FROM python:3.11-slim-bookworm AS build
WORKDIR /src
COPY pyproject.toml constraints.txt hatch_build.py README.md ./
COPY scripts/build-admin scripts/
COPY admin-ui/package.json admin-ui/
COPY api api
COPY jobs jobs
COPY --from=admin /src/api/hardwon/http/static api/hardwon/http/static
RUN python -m venv /opt/hardwon \
    && HARDWON_SKIP_ADMIN_BUILD=1 /opt/hardwon/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim-bookworm
# Passes fetch repositories with git, over HTTPS or SSH.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git openssh-client \
    && rm -r /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data hardwon \
    && install --directory --owner hardwon --group hardwon --mode 700 /data
COPY --from=build /opt/hardwon /opt/hardwon
ENV PATH=/opt/hardwon/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    HARDWON_DATA_DIR=/data \
    HARDWON_LOG_FORMAT=json \
    HARDWON_LOG_REQUESTS=true
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8420
ENTRYPOINT ["hardwon"]
CMD ["serve", "--host", "0.0.0.0"]
