"""Which bytes are secret. Values are made up, and put together here so that no scanner takes them for a leak."""

import random
import string

import pytest

from readroom.policy.secret_values import MASK, find_secrets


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
]


@pytest.mark.parametrize("text", HARMLESS)
def test_what_holds_no_secret_is_left_alone(text):
    assert masked(text.encode()).decode() == text
