# The GPU image. It has a file of its own because Docker's older builder runs every stage of a file.
#   docker build -t firstword .
#   docker build -t firstword-cuda -f deploy/cuda.Dockerfile .
ARG CPU_IMAGE=firstword:latest
# hadolint ignore=DL3006
FROM $CPU_IMAGE

USER 0
# PyTorch's wheels bring CUDA. With --compile, Triton needs a C compiler at run time.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends gcc libc6-dev \
    && rm -rf /var/lib/apt/lists/* \
    && pip install --no-cache-dir --prefer-binary "/usr/src/firstword[torch]" \
    && rm /opt/firstword/bin/firstword-assistant
USER 10001:10001

# The NVIDIA Container Toolkit puts the driver on the usual path. GKE only mounts it in this folder.
ENV FIRSTWORD_DEVICE=cuda \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64
# The build has no GPU, so voices are prepared for it at the first start and kept here.
VOLUME /var/cache/firstword
