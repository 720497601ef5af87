"""A TFRecord file, built by hand."""

import struct


def masked_crc(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    crc ^= 0xFFFFFFFF
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32


def field(number, payload):
    return bytes([number << 3 | 2, len(payload)]) + payload


def framed(payload):
    return b"".join(part + struct.pack("<I", masked_crc(part)) for part in (struct.pack("<Q", len(payload)), payload))


def example(number):
    lists = {"text": (1, "é".encode()), "floats": (2, struct.pack("<4f", number, 2, 3, 4)), "id": (3, bytes([number]))}
    entries = [field(1, name.encode()) + field(2, field(kind, field(1, data))) for name, (kind, data) in lists.items()]
    return field(1, b"".join(field(1, entry) for entry in entries))


EXAMPLES = b"".join(framed(example(number)) for number in range(5))
