# From the project's root: docker build -f deploy/Dockerfile -t mlupool:0.1.0 .
FROM python:3.11-slim AS base
# Kernels are compiled for this kind of processor, so that they fit hosts other than the one that builds.
ARG CPU=x86-64-v3
ENV PATH=/opt/mlupool/bin:$PATH NUMBA_CPU_NAME=$CPU NUMBA_CPU_FEATURES=""

FROM base AS build
COPY . /src
RUN python -m venv /opt/mlupool
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src
RUN mlupool serve --precompile

FROM base
COPY --from=build /opt/mlupool /opt/mlupool
USER 10001:10001
EXPOSE 50051 50052 9464
ENTRYPOINT ["mlupool"]
CMD ["serve", "--config", "/etc/mlupool/pool.toml"]
