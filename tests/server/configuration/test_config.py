"""The TOML file: what it sets, and how its mistakes are named."""

import re
import subprocess
import sys

import pytest

from mlupool_proto.protocol import tokens
from mlupool_server.configuration import certificates, config
from mlupool_server.configuration.addresses import check_address
from mlupool_server.configuration.errors import BadConfig
from tests.support.tenants import Authority

HASH = f'tokens = ["{tokens.digest("secret")}"]'
TENANT = f"[tenants.a]\n{HASH}\n"


@pytest.fixture
def load(tmp_path):
    def load(text, **overrides):
        (file := tmp_path / "pool.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return config.load(file, overrides)

    return load


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("lisen = 1", "lisen: there is no such key; did you mean `listen`?"),
        (
            "[tls]\ncert = 'a'\nkey = 'b'\ncertificate = 'a'",
            "tls.cert: there is no such key; did you mean `certificate`?",
        ),
        (TENANT + "token = 'secret'", "tenants.a.token: there is no such key; did you mean `tokens`?"),
        (
            TENANT + "listen = 'a:1'",
            "tenants.a.listen: there is no such key; it belongs above the first table",
        ),
        (
            TENANT + "devices = 2",
            "tenants.a.devices: there is no such key; did you mean `exclusive_devices`?",
        ),
        ("[devices]\ncount = 2", "devices: write `[[devices]]`"),
        ("time_limit = nan", "time_limit: Input should be a finite number"),
        ("contexts = true", "contexts: Input should be a valid integer"),
        ("devices = 2", "devices: write `[[devices]]`"),
        ("[[devices]]\n[[devices]]\nmodel = 'MLU1'", "devices[1].model: 'MLU1' is none of"),
        ("[[devices]]\ncount = 200\n" * 2, "devices: there are 400 in all"),
        ("[tls]\ncertificate = 'a'", "tls.key: Field required"),
        (TENANT + "weight = 0", "tenants.a.weight: Input should be greater"),
        (TENANT + "memory = 8", "tenants.a.memory: Input should be greater"),
        (TENANT + "memory = '1,024 MiB'", "tenants.a.memory: a size is"),
        (TENANT + "memory = '8Gi'", "tenants.a.memory: a size is"),
        (TENANT + "subjects = ['a']", "tenants.a.subjects: client certificates need tls.client_ca"),
        (TENANT + f"[tenants.b]\n{HASH}", "tenants.a.tokens: another tenant has one of the same"),
        ("[tenants.a]", "tenants.a: it needs `tokens`"),
        (f"[tenants.'a b']\n{HASH}", "tenants.a b: a name has"),
        ("[tenants.a]\ntokens = ['secret']", "tenants.a.tokens[0]: not a hash"),
        ("listen = 127.0.0.1:1", "it is not valid TOML: "),
        pytest.param("a = " + "[" * 100_000, "it is not valid TOML: ", id="deep"),
        ("warm_up = false".encode("utf-16"), "it is not UTF-8"),
    ],
)
def test_a_mistake_is_named_by_its_key(load, text, sentence):
    with pytest.raises(BadConfig, match=f"pool.toml: {re.escape(sentence)}") as caught:
        load(text)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(("text", "size"), [("8 GiB", 8 << 30), ("1.5mib", 3 << 19), ("2 GB", 2 * 10**9)])
def test_sizes(load, text, size):
    assert load(f"{TENANT}memory = '{text}'").tenants["a"].quota.memory == size


def test_a_file_from_windows(load):
    assert load("\ufeff" + TENANT.replace("\n", "\r\n")) == load(TENANT)


def test_options_take_the_place_of_keys(load):
    text = "time_limit = 2\nthreads = 3\n[[devices]]\ncount = 2\n[[devices]]\nmodel = 'mlu370-x4'"
    found = [(one.model.name, one.threads, one.time_limit) for one in load(text, threads=1).device_settings()]
    assert found == [("MLU590", 1, 2), ("MLU590", 1, 2), ("MLU370-X4", 1, 2)]


TLS = "[tls]\ncertificate = 'localhost.certificate'\nkey = 'localhost.key'\n"


@pytest.mark.parametrize(
    ("text", "lacks"),
    [
        ("", ["identity", "encryption"]),
        (TENANT, ["encryption"]),
        (TLS, ["identity"]),
        ("behind_tls_proxy = true", ["identity"]),
        (TLS + TENANT, []),
        ("behind_tls_proxy = true\n" + TENANT, []),
    ],
)
def test_beyond_loopback_takes_identity_and_encryption(load, text, lacks):
    try:
        found = check_address(load(text, listen="0.0.0.0:0")) or ""
    except BadConfig as error:
        found = str(error)
    assert re.findall("identity|encryption", found) == lacks


def test_certificates_are_beside_the_file_and_are_checked(load, tmp_path):
    files = (authority := Authority(tmp_path)).issue("localhost")
    assert certificates.read(load(TLS).tls)
    with pytest.raises(BadConfig, match=r"tls\.client_ca must hold PEM certificates"):
        certificates.read(load(TLS + "client_ca = 'pool.toml'").tls)
    authority.issue("other")["key"].replace(files["key"])
    with pytest.raises(BadConfig, match="a PEM certificate and its unencrypted key"):
        certificates.read(load(TLS).tls)
    with pytest.raises(BadConfig, match=r"tls\.client_ca: .*~no-such-user/ca: No such file"):
        certificates.read(load(TLS + "client_ca = '~no-such-user/ca'").tls)
    files["key"].unlink()
    with pytest.raises(BadConfig, match=r"tls\.key: .* No such file"):
        certificates.read(load(TLS).tls)


def test_the_token_command_prints_a_new_token_and_the_line_that_admits_it(load):
    command = [sys.executable, "-m", "mlupool", "token"]
    (variable, line), (other, _) = (
        subprocess.check_output(command, text=True).splitlines() for _ in range(2)
    )
    token = variable.removeprefix("MLUPOOL_TOKEN=")
    assert load(f"[tenants.a]\n{line}").tenants["a"].tokens == [tokens.digest(token)]
    assert variable != other and token not in line
