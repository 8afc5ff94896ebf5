"""Usage: wireless-adbd.py LIBRARIES ADBD_PORT CODE

The two servers of wireless debugging, which Debian's adbd is built without. They follow adb's pairing_connection and
use its own BoringSSL, from the folder LIBRARIES. One pairs by CODE and prints the key's name; once it has, the other
carries TLS connections to the real adbd. Both listen on every address, so run this only under scripts/with-adbd.
"""

import ctypes
import select
import socket
import struct
import sys
import threading
from ctypes import byref, c_size_t, c_void_p, create_string_buffer

libraries, adbd_port, code = sys.argv[1], int(sys.argv[2]), sys.argv[3].encode()
boringssl = ctypes.CDLL(f"{libraries}/libssl.so.0")
paired = threading.Event()
PEER_INFO_SIZE = 8192


def call(name, *arguments, returns=ctypes.c_int):
    function = boringssl[name]
    function.restype = returns
    result = function(*(c_size_t(one) if isinstance(one, int) else one for one in arguments))
    if not result or result < 0:
        raise OSError(f"{name} failed")
    return result


def new(name, *arguments):
    return c_void_p(call(name, *arguments, returns=c_void_p))


def output_of(name, context, *rest):
    """For a function whose arguments begin with a context, a buffer, its length and its size."""
    buffer, length = create_string_buffer(2 * PEER_INFO_SIZE), c_size_t()
    call(name, context, buffer, byref(length), len(buffer), *rest)
    return buffer.raw[: length.value]


class Tls:
    context = new("SSL_CTX_new", new("TLS_method"))
    call("SSL_CTX_use_certificate_file", context, b"tls.pem", 1)
    call("SSL_CTX_use_PrivateKey_file", context, b"tls.key", 1)

    def __init__(self, client):
        self.ssl = new("SSL_new", self.context)
        call("SSL_set_fd", self.ssl, client.fileno())
        call("SSL_accept", self.ssl)

    def read(self, most):
        buffer = create_string_buffer(most)
        length = call("SSL_read", self.ssl, buffer, most)
        return buffer.raw[:length]

    def write(self, data):
        call("SSL_write", self.ssl, data, len(data))

    def read_packet(self):
        return self.read(struct.unpack(">BBI", self.read(6))[2])

    def write_packet(self, kind, payload):
        self.write(struct.pack(">BBI", 1, kind, len(payload)) + payload)


def pair(client):
    tls, exported, key = Tls(client), create_string_buffer(64), create_string_buffer(16)
    call("SSL_export_keying_material", tls.ssl, exported, 64, b"adb-label\0", 10, None, 0, 0)
    spake = new("SPAKE2_CTX_new", 1, b"adb pair server\0", 16, b"adb pair client\0", 16)
    password = code + exported.raw
    tls.write_packet(0, output_of("SPAKE2_generate_msg", spake, password, len(password)))
    theirs = tls.read_packet()
    secret = output_of("SPAKE2_process_msg", spake, theirs, len(theirs))
    purpose = b"adb pairing_auth aes-128-gcm key"
    call("HKDF", key, 16, new("EVP_sha256"), secret, len(secret), None, 0, purpose, len(purpose))
    cipher = new("EVP_AEAD_CTX_new", new("EVP_aead_aes_128_gcm"), key, 16, 0)

    def crypt(direction, data):
        return output_of(f"EVP_AEAD_CTX_{direction}", cipher, bytes(12), 12, data, len(data), None, 0)

    public_key = crypt("open", tls.read_packet())[1:].rstrip(b"\0").decode()
    paired.set()
    print("paired with", public_key.split()[-1], flush=True)
    tls.write_packet(1, crypt("seal", b"\1adb-test".ljust(PEER_INFO_SIZE, b"\0")))


def connect(client):
    greeting = client.recv(24, socket.MSG_WAITALL)
    if not greeting.startswith(b"CNXN"):
        return
    if length := struct.unpack("<6I", greeting)[3]:
        greeting += client.recv(length, socket.MSG_WAITALL)
    start_tls = int.from_bytes(b"STLS", "little")
    client.sendall(struct.pack("<6I", start_tls, 0x01000000, 0, 0, 0, start_tls ^ 0xFFFFFFFF))
    client.recv(24, socket.MSG_WAITALL)
    tls = Tls(client)
    with socket.create_connection(("127.0.0.1", adbd_port)) as adbd:
        adbd.sendall(greeting)
        while paired.is_set():
            if client in select.select([client, adbd], [], [])[0]:
                adbd.sendall(tls.read(1 << 16))
            else:
                tls.write(adbd.recv(1 << 16))


def serve(listener, handle):
    def attend(client):
        with client:
            try:
                handle(client)
            except OSError:
                return

    while True:
        threading.Thread(target=attend, args=[listener.accept()[0]]).start()


for handler in (pair, connect):
    # Android's listen on IPv6 too, where there is any.
    both = socket.has_dualstack_ipv6()
    server = socket.create_server(("", 0), family=socket.AF_INET6 if both else socket.AF_INET, dualstack_ipv6=both)
    threading.Thread(target=serve, args=[server, handler]).start()
print("listening", flush=True)
