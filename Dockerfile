# For a GPU, build deploy/cuda.Dockerfile on top of this. See docs/running/deployment.md.
FROM python:3.11-slim-bookworm AS cpu

# Extras between commas, such as "zh,ja".
ARG EXTRAS=""
ENV PATH=/opt/firstword/bin:$PATH \
    FIRSTWORD_CACHE_DIR=/var/cache/firstword \
    HF_HOME=/tmp/huggingface
COPY . /usr/src/firstword
# The demo assistant needs a microphone and large models, so its command is left out.
RUN python3 -m venv /opt/firstword \
    && pip install --no-cache-dir --prefer-binary "/usr/src/firstword${EXTRAS:+[$EXTRAS]}" \
    && rm /opt/firstword/bin/firstword-assistant \
    && install /usr/src/firstword/deploy/healthcheck /usr/local/bin/ \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /tmp firstword \
    && install -d -o firstword -g firstword "$FIRSTWORD_CACHE_DIR"

USER 10001:10001
# Voices between spaces. The first is the default. `heart` comes with the package, so nothing is
# downloaded for it: it is only prepared here, to spare every start that work.
ARG VOICES="heart"
ENV FIRSTWORD_VOICE=$VOICES
RUN firstword pull && rm -rf "$HF_HOME"

# On this address the server starts only with a token, mutual TLS or --allow-unauthenticated.
ENV FIRSTWORD_LISTEN=0.0.0.0:50051 \
    FIRSTWORD_HEALTH_FILE=/tmp/firstword-serving
EXPOSE 50051
# The one folder that is written to, so that --read-only needs no other flag.
VOLUME /tmp
HEALTHCHECK --interval=5s --timeout=2s --start-period=5m CMD ["healthcheck"]
ENTRYPOINT ["firstword"]
CMD ["serve"]
