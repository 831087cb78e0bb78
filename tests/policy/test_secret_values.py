"""Which bytes are secret. Values are made up, and put together here so that no scanner takes them for a leak."""

import base64
import json
import random
import shutil
import string
import subprocess

import pytest

from readroom.policy.secret_values import MASK, REACH, find_secrets, is_secret_setting


def noise(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(length + seed).choices(alphabet, k=length))


def masked(data):
    pieces, end = [], 0
    for secret in find_secrets(data):
        assert end <= secret.start < secret.end <= len(data)
        assert not set(data[secret.start : secret.end]) & set(b"\r\n")
        pieces += [data[end : secret.start], MASK]
        end = secret.end
    return b"".join([*pieces, data[end:]])


def check(template, value):
    """The value is masked wherever the template has a §, nothing else is, and the result holds no secret."""
    for line_end in ("\n", "\r\n", "\r"):
        text = template.replace("\n", line_end)
        result = masked(text.replace("§", value).encode())
        assert result.decode() == text.replace("§", MASK.decode())
        assert find_secrets(result) == []


SETTINGS = [
    "DB_PASSWORD=§\nDB_HOST=db\n",
    "\ufeffPASSWORD=§",
    "export PGPASSWORD='§'\n",
    "PGPASSWORD=§ psql -h db\n",
    "# SMTP_PASS=§ # the old one\n",
    "ENV MYSQL_ROOT_PASSWORD=§ TZ=UTC\n",
    "ENV ADMIN_PASSWORD §\n",
    "environment:\n  - POSTGRES_PASSWORD=§\n",
    'environment:\n  - "POSTGRES_PASSWORD=§"\n',
    "environment:\n  POSTGRES_PASSWORD: §\n  POSTGRES_DB: shop\n",
    "environment:\n  DB_PASSWORD: ${DB_PASSWORD:-§}\n",
    "docker run -e DB_PASSWORD=§ image\n",
    "tool --password=§ --verbose\n",
    "tool --db-password § --verbose\n",
    "mysql -u root -p§ shop\n",
    "curl -u admin:§ https://example.com\n",
    "sshpass -p '§' ssh host\n",
    "db:\n  password: § # rotate\n",
    "db:\n  password: &shared §\n",
    "db: {user: app, password: §, port: 1}\n",
    "db:\n  password: |\n    §\n    §\n  port: 1\n",
    "env:\n  - name: DB_PASSWORD\n    value: §\n",
    "kind: Secret\nstringData:\n  one: §\n  two: '§'\n  three: |\n    §\ntype: Opaque\n",
    "apiVersion: v1\ndata:\n  anything: §\nkind: Secret\n",
    '{"kind": "Secret", "data": {"one": "§", "two": "§"}}',
    '{"user":"app","password":"§","port":1}',
    '{"name": "DB_PASSWORD", "value": "§"}',
    '{"body": "{\\"password\\":\\"§\\"}"}',
    '[db]\npassword = "§"\n',
    '[db]\npassword = """§"""\n',
    "[db]\nuser = app\npassword = §\n",
    "spring.datasource.password=§\n",
    "<db><password>§</password></db>",
    "<password>\n  §\n</password>",
    "<password><![CDATA[§]]></password>",
    '<db user="app" password="§"/>',
    '<add key="SmtpPassword" value="§" />',
    '<property name="connection.password">§</property>',
    "<name>db.password</name>\n<value>§</value>",
    "<key>Password</key>\n<string>§</string>",
    "define( 'DB_PASSWORD', '§' );",
    "$config = ['password' => '§'];",
    "$config['db']['password'] = '§';",
    "machine example.com login app password §\n",
    "machine example.com\n  login app\n  password §\n",
    "requirepass §\n",
    "import os\nSECRET_KEY = '§'\n",
    "DATABASES = {'default': {'PASSWORD': '§'}}",
    'password: str = "§"',
    'password = os.getenv("DB_PASSWORD", "§")',
    'source.setPassword("§");',
    '#define WIFI_PASSWORD "§"\n',
    "CREATE USER app WITH PASSWORD '§';",
    "CREATE USER app IDENTIFIED BY '§';",
    "postgres://app:§@db:5432/shop",
    "redis://:§@cache",
    '"Server=db;User Id=sa;Password=§;Encrypt=true"',
    "jdbc:mysql://db/shop?user=app&password=§&ssl=true",
    "12:00 login user=app password=§ ok\n",
    "| db | DB_PASSWORD=§ | live |\n",
    "| db | password: § | live |\n",
    "1,password=§,live\n",
    "Hello,\n\nAdmin password: §\n",
    "API_TOKEN=§\n",
    "client_secret: §\n",
    '"title": "Our own shop",\n"city": "Köln",\n"note": "Ask the team",\n"host": "db",\n"password": "§"',
    ">>> DB_PASSWORD=§\n",
    'def connect():\n    """Connects."""\n    return open(password="§")\n',
    'CONFIG = """\n[db]\npassword = "§"\n"""\n',
    '/**\n * Settings.\n */\n$password = "§";',
    '"password":\n    "§"',
    '<add value="§" key="Password"/>',
    '<setting name="Password" serializeAs="String">\n<value>§</value>',
    'variable "db_password" {\n  type = string\n  default = "§"\n}',
    'command: ["--password", "§"]',
    'const password = process.env.DB_PASSWORD || "§";',
    "app:§@tcp(db:3306)/shop",
    "db:5432:shop:app:§\n",
    "| db | password = § | live |\n",
    '1,"{""password"": ""§""}",live',
    "run: |\n  import os\nenv:\n  DB_PASSWORD: §\n",
    "```python\nimport os\n```\n```yaml\npassword: §\n```",
    "A=1\0DB_PASSWORD=§\0B=2",
]


@pytest.mark.parametrize("template", SETTINGS)
@pytest.mark.parametrize("value", ["sword" + "fish", "hunter" + "22", "Tr0ub4" + "dor!x", noise(32)])
def test_a_setting_is_masked_however_weak(template, value):
    check(template, value)


HARMLESS = [
    "DB_PASSWORD=${DB_PASSWORD}\nOTHER_PASSWORD=$OTHER\nPASSWORD=\nNEXT=1\n",
    "password: {{ vault_password }}\nsecret: '{{ x }}'\ntoken: ${{ secrets.TOKEN }}\n",
    "password: !secret db_password\n",
    "password: *shared\n",
    'password = os.environ["DB_PASSWORD"]',
    "password = get_password()\n",
    "password = user_password\n",
    "def connect(user, password=None):\n    self.password = password\n    open(password=password)\n",
    "class Login:\n    password: str\n    token: Token\n    secret: SecretStr\n",
    "interface Login {\n  password: string;\n}\n",
    "connect({\n  password: input,\n  apiKey: process.env.KEY,\n})",
    'url = "?password=" + word + "&x=1"',
    'if password == "": pass',
    "API_KEY=your-api-key-here\nTOKEN=<token>\nPASSWORD=********\nSECRET=xxxxxxxx\n",
    "define('AUTH_KEY', 'put your unique phrase here');",
    "use_password: true\npassword: null\nsecret: false\n",
    '{"password": "Password", "newPassword": "Enter a new password", "token": "keyword.operator"}',
    'ACCESS_TOKEN = "access_token"\nPASSWORD = "password"\nAPI_KEY = "X-Api-Key"\n',
    "primary_key: customer2024id\nmax_tokens: 4096\ntoken_url: https://example.com/a1\nPASSWORD_FILE=/run/secrets/db\n",
    "Reset your password: open the page and follow the steps.\n",
    "Use the --password option to give one.\n",
    "https://user:password@example.com https://example.com:8080/a@b postgres://app:${PASSWORD}@db",
    "Authorization: Bearer $TOKEN\nAuthorization: Bearer <token>\n",
    "kind: ConfigMap\ndata:\n  colour: blue\n---\nkind: Secret\n",
    "PWD=/home/app\nproxy_pass: backend\n",
    "| password | string | What the user typed |\n",
    f'"integrity": "sha512-{noise(86)}==", "public_key": "{noise(44)}"',
    f"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5{noise(48)} app@host",
    f"-----BEGIN CERTIFICATE-----\n{noise(64)}\n-----END CERTIFICATE-----\n",
    "ghp_" + "x" * 36,
    "$lang['user_pass'] = 'Lozinka';",
    f'secret_uuid = "{noise(32)}"',
    "- password: login password\n",
    '"login": "Kirjaudu sisään",\n"password": "Salasana",\n"bye": "Kirjaudu ulos",\n"new": "Luo uusi tunnus"',
    "for (int pass=0;pass<2;pass++) input[type=password]:focus{border:1px}",
    '"pbkdf2-password": "1.2.1", "example": "action=logout&token=123ABC"',
    'def login(password):\n    """Use it like login(password="swordfish")."""\n',
    '/**\n * source.setPassword("swordfish");\n */\n>>> connect("mysql://app:swordfish@db")',
    '{"SecretAccessKey": "' + noise(30) + 'EXAMPLEKEY"}',
    'AUTH_KEY = -0x7\nkeys = {privateKey:""},other:""}',
    "--- PASS: TestLogin/case1 (0.07s)\n",
    'def test_login():\n    login(password="test")\n',
    'label = hidden ? "password" : "visible"',
    '"password":\n  "label": 1',
    'ENTER_PASSWORD="Enter a password"\nPASSWORD_MIN_LENGTH=12\nSORT_KEY=created_at\n',
    "Password: at least 8 characters\n",
    "kind: Secret\ndata:\n  ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0t\n  other: ${OTHER}\n",
    f'{{"d": "{noise(43)}"}}',
    'if line == "-----BEGIN ' + 'PRIVATE KEY-----":\n    return parse(line)',
]


@pytest.mark.parametrize("text", HARMLESS)
def test_what_holds_no_secret_is_left_alone(text):
    assert masked(text.encode()).decode() == text


HEX = "0123456789abcdef"
TOKENS = [
    "AKIA" + noise(16, string.ascii_uppercase + "234567"),
    "ghp" + "_" + noise(36),
    "github" + "_pat_" + noise(22) + "_" + noise(59),
    "glpat" + "-" + noise(20),
    "xox" + "b-1234567890-1234567890123-" + noise(24),
    "sk" + "_live_" + noise(24),
    "sk" + "-ant-api03-" + noise(93) + "AA",
    "sk" + "-" + noise(48),
    "AI" + "za" + noise(35),
    "SG" + "." + noise(22) + "." + noise(43),
    "npm" + "_" + noise(36),
    "hf" + "_" + noise(34),
    "dop" + "_v1_" + noise(64, HEX),
    "AGE-SECRET" + "-KEY-1" + noise(58, string.ascii_uppercase + string.digits),
    "ey" + "J" + noise(33) + ".eyJ" + noise(70) + "." + noise(43),
]


@pytest.mark.parametrize("token", TOKENS, ids=range(len(TOKENS)))
@pytest.mark.parametrize("template", ["§", "Use § for now.", '{"note":"one\\n§"}', "| § | live |", "1,§,2\n"])
def test_a_providers_token_is_masked_under_no_name(template, token):
    check(template, token)


@pytest.mark.parametrize(
    "template",
    [
        "curl -H 'Authorization: Bearer §' https://example.com",
        "Authorization: Basic §\n",
        "https://hooks.slack.com/" + "services/§",
        "https://files.example.com/a?sv=1&sig=§&se=2",
        "https://example.com/a?token=§#top",
        "https://§@example.com/repository.git",
        "AccountName=shop;AccountKey=§;EndpointSuffix=example.com",
        '{"auths": {"example.com": {"auth": "§"}}}',
        '{"kty": "EC", "x": "' + noise(43, seed=1) + '", "d": "§"}',
        'stripe_key = "§"',
        "| Wi-Fi password | § |",
        "The password is §.",
        "密码：§\n",
    ],
)
def test_a_generated_value_is_masked_where_a_word_would_not_be(template):
    check(template, noise(43))


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("password: §\n", "password"),
        ("password: §\n", "foo"),
        ('password: "§"\n', "my secret password"),
        ("DB_PASSWORD=§\n", ">r5:Vi" + "h!b+j}JC(*$w"),
        ("DB_PASSWORD=§\n", "=j5#nj" + "4&b7jb5dk"),
        ('password_replica = "§"\n', "hunter" + "22"),
        ("password: §\n", "correct horse battery staple"),
        ('PASSWORD="§"', "this is my password"),
        ("password: §\n", "pässwört"),
        ('{"password": §, "a": 1}', "123456"),
        ("define('DB_PASSWORD', '§');", "it\\'s"),
        ("postgres://app:§@db/shop", "p@ss:w0rd"),
        ('"Server=db; Password=§; Encrypt=true"', "two words"),
    ],
)
def test_an_odd_password_is_masked_whole(template, value):
    check(template, value)


def test_every_key_and_salt_of_wordpress_is_masked():
    alphabet = string.ascii_letters + string.digits + "!@#$%^&*()-_ []{}<>~`+=,.;:/?|"
    for seed in range(50):
        for name in ("AUTH", "SECURE_AUTH", "LOGGED_IN", "NONCE"):
            check(f"define( '{name}_KEY',  '§' );\ndefine( '{name}_SALT', '§' );", noise(64, alphabet, seed))


def run(*command, given=None):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


@pytest.fixture(scope="module", params=["RSA", "EC -pkeyopt ec_paramgen_curve:P-256", "ED25519"])
def pem(request):
    return run("openssl", "genpkey", "-algorithm", *request.param.split()).decode()


def each_line(before, after=""):
    return lambda pem: "".join(f"{before}{line}{after}\n" for line in pem.splitlines())


WRITINGS = {
    "plain": str,
    "indented": each_line("    ", "\r"),
    "commented": each_line("// "),
    "JSON": lambda pem: json.dumps({"private_key": pem}),
    "JSON in JSON": lambda pem: json.dumps(json.dumps(pem)),
    "concatenated": each_line('"', '\\n" +'),
    "appended": each_line('key.append("', '");'),
    "logged": each_line("12:00:00 INFO app: "),
    "cells": each_line("| ", " |"),
    "cut off": lambda pem: pem[: pem.index("-----END")],
}


@pytest.mark.parametrize("write", WRITINGS.values(), ids=WRITINGS)
def test_no_part_of_a_private_key_shows(pem, write):
    text = write(pem)
    result = masked(text.encode()).decode()
    for line in pem.splitlines()[1:-1]:
        assert not any(line[start : start + 8] in result for start in range(len(line) - 7))
    assert [result.count(mark) for mark in ("\n", '"', "|", "-----")] == [
        text.count(mark) for mark in ("\n", '"', "|", "-----")
    ]
    secrets = find_secrets(text.encode())
    assert {secret.kind for secret in secrets} == {"private key"}
    assert [secret.continues for secret in secrets] == [False] + [True] * (len(secrets) - 1)
    assert find_secrets(result.encode()) == []


def test_a_key_is_masked_in_base64_and_in_binary_but_its_public_half_is_not(pem):
    check("client-key-data: §\nname: admin\n", base64.b64encode(pem.encode()).decode())
    der = run("openssl", "pkey", "-outform", "DER", given=pem.encode())
    assert masked(b"<" + der + b">").replace(MASK, b"").translate(None, b"\r\n") == b"<>"
    for form in ("PEM", "DER"):
        assert find_secrets(run("openssl", "pkey", "-pubout", "-outform", form, given=pem.encode())) == []


def test_an_encrypted_key_keeps_its_headers():
    label = "RSA PRIVATE" + " KEY-----"
    check(
        f"-----BEGIN {label}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n§\n§\n-----END {label}\n", noise(64)
    )


def test_a_putty_key_keeps_its_public_lines():
    check(f"Public-Lines: 1\n{noise(64, seed=1)}\nPrivate-Lines: 2\n§\n§\nPrivate-MAC: 00\n", noise(64))


def test_chance_letters_in_binary_data_are_no_setting():
    data = random.Random(0).randbytes(4000)
    assert find_secrets(data + b" pwd=abcd ://a:b\x01c@d " + data) == []


@pytest.mark.parametrize(("lines", "calls"), [(3, 0), (300, 1)])
def test_the_caller_hears_of_many_candidates(lines, calls):
    heard = []
    assert len(find_secrets(b"PASSWORD=swordfish\n" * lines, lambda: heard.append(True))) == lines
    assert len(heard) == calls


def hidden(data, offset=0):
    return {offset + at for secret in find_secrets(data) for at in range(secret.start, secret.end)}


@pytest.mark.parametrize("seed", range(8))
def test_a_window_is_masked_as_the_whole_is(seed):
    chance = random.Random(seed)
    pieces = [template.replace("§", "hunter" + "22") for template in SETTINGS] + HARMLESS + TOKENS
    long_ones = [
        "password=" + noise(2 * REACH),
        'secret: "' + noise(REACH - 3000) + '"',
        "-----BEGIN PRIVATE" + " KEY-----\n" + f"{noise(64)}\n" * 400,
        "kind: Secret\ndata:\n" + "  name: value1\n" * 2000,
        "password=" * 300,
    ]
    text = chance.choice(["\n", " ", ""]).join(
        chance.choice(long_ones if chance.random() < 0.01 else pieces) for _ in range(1500)
    )
    data = (text.replace("\n", " ") if seed % 4 == 0 else text).encode()
    whole = hidden(data)
    assert whole
    for _ in range(6):
        start = chance.randrange(REACH, len(data) - REACH)
        shown = set(range(start, start + chance.choice([1, 100, 5000])))
        window = data[start - REACH : max(shown) + 1 + REACH]
        assert hidden(window, start - REACH) & shown == whole & shown


def test_text_cut_or_spliced_anywhere_gives_sound_spans():
    chance = random.Random(0)
    pieces = [template.replace("§", noise(12)).encode() for template in SETTINGS + HARMLESS + TOKENS]
    for _ in range(3000):
        first, second = chance.choices(pieces, k=2)
        data = first[: chance.randrange(len(first) + 1)] + chance.randbytes(chance.randrange(2))
        masked(data + second[chance.randrange(len(second) + 1) :])


@pytest.mark.parametrize(
    ("name", "value", "is_secret"),
    [
        ("password", "swordfish", True),
        ("API Key", "abc", True),
        ("session_token", noise(32), True),
        ("password", "", False),
        ("password", "[secret]", False),
        ("password_changed_at", "2024-01-01T10:00:00Z", False),
        ("primary_key", noise(32), False),
        ("token", "the", False),
        ("name", noise(32), False),
    ],
)
def test_a_cell_is_judged_by_its_columns_name(name, value, is_secret):
    assert is_secret_setting(name, value) == is_secret
