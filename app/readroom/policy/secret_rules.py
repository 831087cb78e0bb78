"""What secret values look like: one table of rules.

A rule's trigger is RE2, and all triggers are searched for in one pass. To keep that pass linear and
quick, a trigger has few counted repeats, and no open repeat that can run over the trigger's own start. A rule's pattern
is Python's `re`, is tried only where the trigger starts, and names the secret `value`.
"""

from enum import Enum, auto
from typing import NamedTuple


class Shape(Enum):
    """How the secret is read once a rule's pattern has matched."""

    TOKEN = auto()  # The value, which is secret by its looks.
    PASSWORD = auto()  # The value, unless it is a placeholder. `user` names its owner.
    ARMORED = auto()  # The lines of base64 that follow.
    WRAPPED = auto()  # The base64 around the match.
    DER = auto()  # The ASN.1 sequence that starts here.
    JWK = auto()  # The value, if a key type is stated nearby.
    KUBERNETES = auto()  # Each value of the mapping that follows, if it belongs to a Secret.
    SETTING = auto()  # What follows, if the name that ends at `name` and the value say so.
    PAIR = auto()  # The same, where the syntax shows that the value is no variable.
    MENTION = auto()  # The same, in prose or a table, where the value must look made for the purpose.


class Rule(NamedTuple):
    kind: str
    shape: Shape
    trigger: str
    pattern: str
    before: str = ""  # How the line ends ahead of the trigger or the name. It may hold the value.


_START = r"(?:(?<![A-Za-z0-9+])|(?<=\\[nrt])|(?<=%3[ADad])|(?<=%2[02])|(?<=\n\+)|(?<=[0-9]m))"


def _token(kind: str, prefix: str, rest: str) -> Rule:
    return Rule(kind, Shape.TOKEN, prefix, rf"{_START}(?P<value>(?:{prefix}){rest})(?![A-Za-z0-9])")


def _after(kind: str, shape: Shape, lead: str, value: str, before: str = "") -> Rule:
    return Rule(kind, shape, lead, f"(?:{lead}){value}", before)


# The last word of a secret setting's name, and what may trail it.
_PASSWORD = r"pass(?:word|wd|phrase|code|wort)?|pwd|psk|[_.-]pw|secret"
SECRET_KEY = (
    r"(?:api|app|access|account|auth|secret|private|master|encryption|signing|license|shared|subscription|admin"
    r"|logged_?in|nonce|hmac|jwt)[_. -]?(?:key|salt)"
)
SECRET_TOKEN = r"(?:api|access|auth|bearer|refresh|bot|secret|private|admin|personal|deploy|github|slack)[_. -]?token"
TRAILERS = r"prod|production|dev|staging|test|live|local|old|new|base|value|b64|base64|hex|data|plain|confirmation"
_TRAILER = rf"(?:[_.-]?(?:[0-9]{{1,2}}|(?i:{TRAILERS}))|(?:_[A-Z0-9]+){{1,2}})?"
_NAME = rf"(?i:{_PASSWORD}|{SECRET_KEY}|token){_TRAILER}"
_ANY_NAME = rf"(?i:{_PASSWORD}|key|salt|token|auth|authorization|credentials?){_TRAILER}"
_QUOTE = r"""(?:\\{0,3}["']|"")"""
_ASSIGN = (
    rf"(?:{_QUOTE}?\]?|\*\*|`|\[[0-9]{{0,3}}\])[ \t]*"
    r"(?:=>|[:?]?=|(?:: ?&?| )(?i:str|string|bytes)[ ]?=|:(?:\*\*)?|\xef\xbc\x9a)[ \t]*"
)
# The start of a block, or of a value with a digit or of some length.
_LIKELY = rf"(?:[|>][+-]?[\r\n]|{_QUOTE}?(?:(?:base64:)?[A-Za-z_+/!@#$%^&*.-]*(?:[0-9]|-secret)|[A-Za-z+/]{{20}}))"
_VALUE_FIELD = (
    rf"""{_QUOTE}?(?:,?\s*{_QUOTE}?(?i:(?:parameter)?value){_QUOTE}?[ ]*[:=][ ]*"""
    r"|</(?i:name|key|param-name)>\s*<(?i:value|string|param-value)>)"
)


def _setting(shape: Shape, name: str, joint: str, ahead: str = "", before: str = "") -> Rule:
    return Rule("setting", shape, f"{name}{joint}{ahead}", f"(?P<name>{name}){joint}", before)


_ATTRIBUTES = r'(?: [\w:]+="[\w:]+"){0,3}'
_OPTION = r"--(?:[a-z]+-)*[a-z]*(?:password|pass|passphrase|secret|token|key)"
_URL_PART = r"""[^\s"'`<>&#\\|,;)\]]"""
_ARGUMENT = r"""(?P<quote>["'])?(?P<value>(?(quote)[^"'\r\n]{1,200}|[^\s"'`;|]{1,200}))"""
_BASE62 = "[A-Za-z0-9]"

RULES = (
    _after(
        "private key",
        Shape.ARMORED,
        r"BEGIN (?:[A-Z0-9]{2,12} ){0,2}(?:PRIVATE KEY(?: BLOCK)?|SECRET KEY BLOCK) ?---|BEGIN OpenVPN Static key V1-",
        "-*",
    ),
    _after("private key", Shape.ARMORED, r"Private-Lines: [0-9]", "[0-9]*"),
    # "PRIVATE KEY-" in base64 at each of its three alignments, then the first bytes of keys without their armor.
    _after("private key", Shape.WRAPPED, r"UFJJVkFURSBLRVk[tg]|BSSVZBVEUgS0VZ[LI]|QUklWQVRFIEtFWS[0B]", ""),
    Rule(
        "private key",
        Shape.ARMORED,
        r"MII[A-Za-z0-9+/]{2}[AQgw]IBA(?:AK[BC]|DANBgkq)|M[CE][4c]CAQAwBQYDK2V|MHcCAQEEI|MI[GH].AgEAMB[MA]GByqG"
        r"|MI[GH].AgEBB[DE]|b3BlbnNzaC1rZXktdjE[A]",
        _START,
    ),
    _after(
        "private key",
        Shape.DER,
        r"\x30(?:\x82[\x00-\xff]{2}|\x81[\x80-\xff]|[\x2e-\x7f])(?:\x02\x01[\x00\x01]"
        r"(?:\x02(?:\x82[\x01-\x08][\x01\x81]|\x81\x81|\x41)\x00|\x04[\x20\x30\x42]"
        r"|\x30(?:[\x05-\x13]|\x82[\x00-\xff]{2})\x06[\x03-\x09][\x2a\x2b\x60])"
        r"|\x30[\x40-\x7f]\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x05\x0d)",
        "",
    ),
    Rule(
        "private key",
        Shape.JWK,
        rf"""["'](?:[dpqk]|d[pq]|qi){_QUOTE} ?: ?{_QUOTE}[\w-]{{16}}""",
        rf""".\w+{_QUOTE} ?: ?{_QUOTE}(?P<value>[\w=-]+)""",
    ),
    _token("private key", r"AGE-SECRET-KEY-(?:PQ-)?1", r"[0-9A-Z]{50,}"),
    _token("AWS key", r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{4}", r"[A-Z0-9]{12}"),
    _token("AWS key", r"ABSK[A-Za-z]", r"[A-Za-z0-9+/]{100,}=*"),
    _token("GitHub token", r"gh[pousr]_", rf"{_BASE62}{{30,}}"),
    _token("GitHub token", r"github_pat_", r"\w{40,}"),
    _token("GitLab token", r"gl(?:pat|ptt|rt|dt|ft|cbt|oas|imt|soat|agent)-|GR1348941", r"[\w-]{20,}(?:\.\w{2,})*"),
    _token("Slack token", r"xox[abeoprs]-|xoxe\.xox[bp]-|xapp-", r"[0-9][A-Za-z0-9-]{15,}"),
    _token("Stripe key", r"[sr]k_(?:live|test|prod)_|whsec_", rf"{_BASE62}{{16,}}"),
    _token("API key", r"sk-(?:ant|proj|svcacct|admin|or|lf)-", r"[\w-]{24,}"),
    _token("API key", rf"sk-{_BASE62}{{8}}", rf"{_BASE62}{{24,}}"),
    _token("Google key", r"AIza", r"[\w-]{35}"),
    _token("Google token", r"GOCSPX-|ya29\.|1//0", r"[\w-]{24,}(?:\.[\w-]{8,})*"),
    _token("Azure secret", r"[\w~.]{3}[0-9]Q~", r"[\w~.-]{31,34}"),
    _token("SendGrid key", r"SG\.", r"[\w-]{16,32}\.[\w-]{16,64}"),
    _token("registry token", rf"npm_{_BASE62}{{12}}|rubygems_[0-9a-f]|AKCp", rf"{_BASE62}{{24,}}"),
    _token("registry token", r"pypi-Ag[E]|dckr_[po]at_", r"[\w-]{24,}"),
    _token("Hugging Face token", rf"hf_{_BASE62}{{12}}", rf"{_BASE62}{{22,}}"),
    _token("Vault token", r"hv[sbr]\.", r"[\w-]{24,}"),
    Rule("Telegram token", Shape.TOKEN, r"[0-9]:AA", r"[0-9]:(?P<value>AA[\w-]{33})(?![\w-])"),
    _token(
        "API token",
        r"shp(?:at|ca|pa|ss)_|do[opr]_v1_|lin_api_|gsk_|xai-|pplx-|r8_|ntn_|sbp_|pul-|dp\.pt\.|dapi[0-9a-f]{2}|sq[upa]_",
        rf"{_BASE62}{{30,}}(?:-[0-9]\b)?",
    ),
    _token(
        "API token",
        r"sq0(?:atp|csp)-|glsa_|glc_ey|sntry[su]_|ATATT3|PMAK-|NRAK-|xkeysib-|tskey-|sb_secret_|pscale_(?:tkn|pw)_"
        r"|lsv2_(?:pt|sk)_|nvapi-|figd_|ops_eyJ|fo1_|HRKU-|\.atlasv1\.",
        r"[\w=+/-]{22,}",
    ),
    _token("API token", r"(?:key-|SK)[0-9a-f]{8}", r"[0-9a-f]{24}"),
    _token("JWT", r"eyJ[\w-]{4}", r"[\w-]{6,1000}+\.[\w-]{3,}+\.[\w-]{8,}+(?:\.[\w-]{16,}+){0,2}"),
    _after(
        "webhook",
        Shape.TOKEN,
        r"hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/"
        r"|\.office\.com/webhook(?:b2)?/|hooks\.zapier\.com/hooks/catch/",
        r"(?P<value>[\w@/-]{16,})",
    ),
    _after(
        "authorization header",
        Shape.PASSWORD,
        rf"(?i:authorization){_QUOTE}?\]? ?(?:[:=,]|=>)? ?{_QUOTE}?(?i:bearer|basic|token|bot|apikey) ",
        r"(?![A-Za-z][a-z]*\b(?![\w+/=-])|[A-Z_]+\b)(?P<value>[\w+/.~=-]{6,})",
    ),
    Rule("bearer token", Shape.TOKEN, r"Bearer [\w+/.~-]{16}", r"Bearer (?P<value>[\w+/.~=-]{16,})"),
    Rule(
        "password in a URL",
        Shape.PASSWORD,
        r""":\\?/\\?/[^\s:/"']*:(?:[^\s0-9/"']|[0-9]+[^\s0-9/"'?#,<)]|/[\w+])""",
        r""":\\?/\\?/(?P<user>[^\s:/"']*+):(?![0-9]{1,5}[/?#,])"""
        r"""(?P<value>[^\s/"`]{1,2000}?|[^\s"'`@]{1,100}?)@(?=[\w\[$%{</][^\s/"'@,;?]*+(?!@))""",
    ),
    Rule("token in a URL", Shape.TOKEN, r"://\w{24}", r"://(?P<value>\w{24,200})(?::|:x-oauth-basic)?@"),
    Rule("password in a URL", Shape.PASSWORD, r"@tcp\(", "", before=r"\w:(?P<value>[^\s:]+)"),
    _after(
        "password", Shape.PASSWORD, r":5432:", r"[\w*-]+:[\w*-]+:(?P<value>\S{1,200})", before=r"(?<![^\r\n])[\w.*-]+"
    ),
    # The word in Chinese and in Japanese, and a colon of either width.
    _after(
        "password",
        Shape.PASSWORD,
        r"(?:\xe5\xaf\x86\xe7\xa0\x81|\xe3\x83\xaf\xe3\x83\xbc\xe3\x83\x89)(?::|\xef\xbc\x9a) ?",
        r"(?=[!-~]{0,20}[0-9])(?P<value>[\w!@#$%^&*.-]{6,200})",
    ),
    _after("session cookie", Shape.TOKEN, r"(?:sessionid|JSESSIONID|PHPSESSID)=", r"(?P<value>[\w%.-]{20,})"),
    _after("password in a URL", Shape.PASSWORD, r"jdbc:oracle:thin:", r"(?P<user>\w+)/(?P<value>[^\s@]{1,100})@"),
    _after(
        "signature in a URL",
        Shape.TOKEN,
        r"[?&;](?i:sig|signature|x-amz-signature|x-goog-signature|code)=",
        rf"(?P<value>{_URL_PART}{{20,}})",
    ),
    _after(
        "password",
        Shape.PASSWORD,
        r"(?i:identified (?:with \w{1,24} )?by) '",
        r"(?P<value>[^'\r\n]{1,200})'",
        before=r"(?i:\b(?:user|grant)\b.*)|(?<![^\r\n])\s*",
    ),
    _after("password", Shape.PASSWORD, r"sshpass -p ?", _ARGUMENT),
    Rule("password", Shape.PASSWORD, r" -p[^\s]", f" -p{_ARGUMENT}", before=r"\b(?:mysql|mariadb)[\w-]* [^|;&]*|mysql"),
    Rule(
        "password",
        Shape.PASSWORD,
        r" (?:-u|--user)[ =]?[^\s:]+:",
        r""" (?:-u|--user)[ =]?["']?(?P<user>[^\s:]+):(?![0-9]+\s)(?P<value>[^\s"'`]{1,200})""",
        before=r"\bcurl\b[^|;]*",
    ),
    Rule(
        "Kubernetes secret",
        Shape.KUBERNETES,
        r"""(?:[\r\n] *data|stringData):[ ]*[\r\n{]|"(?:stringD|d)ata": ?\{""",
        "",
    ),
    # name = value, name: value and their kin. Names that are common in code need a likely value to be looked at.
    _setting(Shape.SETTING, rf"(?i:{_PASSWORD}|{SECRET_KEY}|{SECRET_TOKEN}){_TRAILER}", _ASSIGN, r"(?:[^\s=]|=\S{12})"),
    _setting(Shape.SETTING, rf"(?:(?i:token|auth|authorization|credentials?)|_KEY|_SALT){_TRAILER}", _ASSIGN, _LIKELY),
    _setting(Shape.SETTING, rf"(?:[_.-](?i:key|salt)|Key|Salt){_TRAILER}", _ASSIGN, rf"{_QUOTE}?[\w+/-]{{16}}"),
    _setting(Shape.SETTING, r"(?:password|secret|api_?key)_[a-z]+", _ASSIGN, _LIKELY),
    _setting(Shape.SETTING, r"(?i:key|salt)", _ASSIGN, rf"(?:{_QUOTE}?(?:[\w+/]{{16}}|base64:)|[|>][+-]?[\r\n])"),
    _setting(Shape.SETTING, rf"(?:(?i:token)|_KEY|_SALT){_TRAILER}", "(?:=|: +)", r"[\w+/=-]{8}"),
    _setting(Shape.SETTING, _NAME, r"""["']? ?[:=] ?\(?[\r\n]{1,2}[ \t]+""", "[\"']"),
    Rule("password", Shape.PASSWORD, r'(?i:password)": ?[0-9]{4}', r'\w+": ?(?P<value>[0-9]+)(?![\w.])'),
    # Names and values in fields of their own.
    _setting(Shape.PAIR, _ANY_NAME, _VALUE_FIELD),
    _setting(Shape.PAIR, _NAME, r'" ?/?>', before=r' (?i:value)="(?P<value>[^"]+)" (?i:key|name)="'),
    _setting(Shape.PAIR, _NAME, r'" \{\s+(?:(?:type|description|sensitive) +=[^\r\n{]+\s+){0,3}default += ', '"'),
    _setting(Shape.PAIR, _ANY_NAME, rf"{_ATTRIBUTES}>", r"(?:[^\s<]|<!\[|\s+[\w+/])", r"<(?:\w+:)?"),
    _setting(Shape.PAIR, _NAME, rf"""["']{_ATTRIBUTES}>(?:\s*<value>)?""", r"[^\s<]", r"""<.* (?i:name|key)=["']"""),
    # Literals that code hands to a call, or falls back on.
    _setting(
        Shape.PAIR,
        rf"""(?i:define|env|environ\.get|default|property|put|set|header|fetch) ?\( *["'][\w.-]*{_ANY_NAME}""",
        r"""["'] *(?:,|\) ?(?:\|\||\?[?:]|or))\s*(?:default ?= ?)?""",
        "[\"']",
    ),
    _setting(Shape.PAIR, rf"env\.\w*{_ANY_NAME}", r" (?:\|\||\?\?) ", "[\"']"),
    _setting(Shape.PAIR, rf"\.(?:set|with)[A-Za-z]*{_NAME}", r"\(", "[\"']"),
    # Names and values with only space between: macros, SQL, options, Dockerfiles, .netrc and daemons' settings.
    _setting(Shape.PAIR, _NAME, r"[ \t]+", "[\"']", r"#[ ]*define[ \t]+|(?i:(?:with|login|encrypted) )|^[ \t]*"),
    _setting(Shape.PAIR, _OPTION, r"""["'], ?""", "[\"'][^-]"),
    Rule(
        "setting",
        Shape.PAIR,
        rf"{_OPTION} [^\s<\[-]",
        r"(?P<name>[a-z-]+) (?![A-Z_]+(?![\w/+-]))",
        before=r"[^\s#*/.:,][ ]+(?<![Tt]he )|^[ \t]+",
    ),
    _setting(Shape.PAIR, rf"(?:ENV|SetEnv|setenv) \w*{_ANY_NAME}", " +"),
    Rule(
        "setting",
        Shape.PAIR,
        r"(?:password|requirepass|masterauth|auth_pass|rootpw|bindpw)[ \t]+\S+(?:[\r\n]|$| [lam])",
        r"(?P<name>\w+)[ \t]+(?=\S{1,200}(?:[\r\n]|\Z| (?:login|account|machine) ))",
        before=r"^[ \t]*|\b(?:machine|login) \S+[ \t]+",
    ),
    # Prose, and tables whose rows start with a name.
    _setting(Shape.MENTION, _NAME, r"(?:[`*:]{0,3} +\| +`?|[,\t]| is:? )", r"[A-Za-z!@#$%^&*_-]*[0-9]"),
)
