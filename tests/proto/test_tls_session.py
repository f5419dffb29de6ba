import ssl

import pytest
import trustme

from mlupool_proto.host.tls_session import TlsSession
from mlupool_proto.types.limits import KIB, MIB


@pytest.fixture(params=[ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3], ids=["1.2", "1.3"])
def ends(request):
    authority = trustme.CA()
    contexts = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.configure_trust(contexts[0])
    authority.issue_cert("pool.example").configure_cert(contexts[1])
    contexts[0].maximum_version = request.param
    client, server = TlsSession(contexts[0], "pool.example"), TlsSession(contexts[1], None)
    for speaker, listener in [(client, server), (server, client)] * 3:
        listener.add(speaker.handshake()[1])
    return client, server


def send(client, server, data, record_bytes):
    records = (data[start : start + record_bytes] for start in range(0, len(data), record_bytes))
    server.add(b"".join(map(client.encrypt, records)))


@pytest.mark.parametrize("record_bytes", [1200, 16 * KIB, MIB])
def test_records_of_ordinary_sizes_pass(ends, record_bytes):
    data, space, filled = bytes(range(256)) * 16 * KIB, memoryview(bytearray(4 * MIB + 1)), 0
    send(*ends, data, record_bytes)
    while count := ends[1].decrypt_into(space[filled:]):
        filled += count
    assert space[:filled] == data


def test_tiny_messages_may_each_have_a_record(ends):
    send(*ends, bytes(4 * 10_000), 4)
    for _ in range(10_000):
        assert ends[1].decrypt_into(memoryview(bytearray(4))) == 4
        ends[1].allow_for_message()


def test_a_message_in_tiny_records_is_cut_off(ends):
    send(*ends, bytes(10_000), 1)
    with pytest.raises(ConnectionError, match="next to no data"):
        for _ in range(5000):
            ends[1].decrypt_into(memoryview(bytearray(64)))
