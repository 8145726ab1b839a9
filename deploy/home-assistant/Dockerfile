# It runs as root, since the Supervisor lets no other user read the options.
FROM python:3.11-slim-bookworm

# If there is no wheel here, see the top of config.yaml.
COPY firstword-*.whl start.py /opt/firstword/
RUN pip install --no-cache-dir --prefer-binary /opt/firstword/firstword-*.whl \
    && rm /usr/local/bin/firstword-assistant

ENV FIRSTWORD_WYOMING=0.0.0.0:10200 \
    FIRSTWORD_ALLOW_UNAUTHENTICATED=1 \
    FIRSTWORD_LOG_FORMAT=text \
    FIRSTWORD_HEALTH_FILE=/dev/shm/firstword-serving \
    HF_HOME=/tmp/huggingface
CMD ["python3", "/opt/firstword/start.py", "/data", "/share", "http://supervisor"]
