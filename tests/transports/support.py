"""What the transports' tests share."""

import io
import socket
import time

import av
import numpy as np
import psutil

EVERY_PORT = ("--wyoming", "127.0.0.1:0", "--http", "127.0.0.1:0")
ALLOWED_ORIGIN = "https://app.example"
REPLY = "Sure, the kitchen lights are off. Anything else?"
ENDLESS = "This sentence is one of a great many. " * 4000
FAILS_LATE = "The first sentence is fine. " * 20 + "Then I explode."  # With the fake engine.
UNREADABLE = "The word for cat is 猫. It is short."
PAUSED = 'One.<break time="2s"/>Two.<break time="soon"/>'


def host_and_port(address):
    host, _, port = address.rpartition(":")
    return host, int(port)


def connect(address):
    return socket.create_connection(host_and_port(address), timeout=30)


def pcm(data):
    return np.frombuffer(data, "<i2") / 32768


def decode_file(data):
    """Samples, the codec's name, and the rate."""
    with av.open(io.BytesIO(data)) as file:
        stream = file.streams.audio[0]
        frames = [frame.to_ndarray()[0] for frame in file.decode(stream)]
        samples = np.concatenate(frames) if frames else np.zeros(0)
        scale = 32768 if samples.dtype == np.int16 else 1
        return samples / scale, stream.codec_context.codec.canonical_name, stream.codec_context.rate


def likeness(reference, audio, most_lag):
    """The best correlation of the two, and by how many samples `audio` then lags."""
    size = 1 << (len(reference) + len(audio)).bit_length()
    spectrum = np.fft.rfft(audio, size) * np.fft.rfft(reference, size).conj()
    scores = np.fft.irfft(spectrum)[: most_lag + 1]
    return scores.max() / np.linalg.norm(reference) / np.linalg.norm(audio), int(scores.argmax())


def outcome_of(server, text_length):
    """The log line of the utterance with this much text, once it has ended."""
    count = 1
    while (record := server.wait_for_log("utterance", count))["text_length"] != text_length:
        count += 1
    return record


def wait_until_idle(server):
    process, used = psutil.Process(server.process.pid), -1.0
    while (now := sum(process.cpu_times()[:2])) - used > 0.03:
        used = now
        time.sleep(0.5)
