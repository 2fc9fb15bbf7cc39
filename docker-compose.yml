# PostgreSQL with PostGIS and pgvector, and with `--profile dask` a scheduler and two workers. See docs/database.md.
name: zoneclf

x-zoneclf: &zoneclf
  profiles: [dask]
  build:
    context: .
    dockerfile_inline: |
      FROM python:3.11-slim-trixie
      COPY pyproject.toml constraints.txt README.md /source/
      COPY migrations /source/migrations
      COPY sql /source/sql
      COPY zoneclf /source/zoneclf
      RUN pip install --no-cache-dir --constraint /source/constraints.txt '/source[dask]' \
          && useradd --create-home zoneclf && install -d -o zoneclf /home/zoneclf/.cache
      USER zoneclf
  # The password is in each container's environment and not in the URL, so it never travels with a task.
  environment:
    ZONECLF_DATABASE_URL: postgresql://zoneclf@db/zoneclf
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Choose a password and set POSTGRES_PASSWORD}
  working_dir: /work
  volumes:
    - ${ZONECLF_FOLDER:-./jobs}:/work
    - encoders:/home/zoneclf/.cache

services:
  db:
    build:
      context: migrations  # nothing is copied from it
      dockerfile_inline: |
        FROM postgres:18-trixie
        RUN apt-get update \
            && apt-get install --yes --no-install-recommends postgresql-18-postgis-3 postgresql-18-pgvector \
            && rm -rf /var/lib/apt/lists/*
    command: >-
      postgres -c shared_buffers=512MB -c work_mem=64MB -c maintenance_work_mem=512MB -c max_wal_size=4GB
      -c random_page_cost=1.1 -c jit=off -c default_toast_compression=lz4 -c client_connection_check_interval=1s
      -c search_path=public,zoneclf -c temp_buffers=64MB -c parallel_setup_cost=10000
    environment:
      POSTGRES_USER: zoneclf
      POSTGRES_PASSWORD: *password
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5432}:5432
    volumes:
      - data:/var/lib/postgresql
    shm_size: 1gb
    healthcheck:
      # Over TCP, as the server answers on its socket while it is still being set up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=zoneclf]
      interval: 5s
      retries: 20
    restart: unless-stopped

  # It publishes no port: whoever reaches a scheduler can run any code on its workers.
  scheduler:
    <<: *zoneclf
    command: dask scheduler --no-dashboard

  worker:
    <<: *zoneclf
    # By default Dask gives a worker the RAM of one CPU, and pauses it for good once models and libraries fill that.
    command: dask worker tcp://scheduler:8786 --nthreads 1 --memory-limit 0 --no-dashboard
    scale: 2
    depends_on: [scheduler]

  # docker compose --profile dask run --rm zoneclf job sync.toml --scheduler tcp://scheduler:8786
  zoneclf:
    <<: *zoneclf
    entrypoint: [zoneclf]
    command: [status]
    depends_on:
      db: {condition: service_healthy}
      worker: {condition: service_started}

volumes:
  data:
  encoders:
