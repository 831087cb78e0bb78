import re
from pathlib import Path

import pytest

import readroom
from readroom.formats.code.outlines import SOURCE_ENDINGS_WITHOUT_OUTLINE, has_outline, outline
from tests.support.server import write_tree

SOURCES = {
    "a.py": (
        "@cached\nclass Shop(Base):\n    async def buy(\n        self, item: str,\n    ) -> int:  # why\n"
        "        def inner(): pass\n        return 1\n\ndef main(): pass\n",
        ["1-7 class Shop(Base)", "  3-7 async def buy(self, item: str) -> int", "9-9 def main()"],
    ),
    "a.js": (
        "export class Shop {\n  buy(item) {\n  }\n}\nconst add = (a, b) => {\n};\nexport default function () {}\n",
        ["1-4 export class Shop", "  2-3 buy(item)", "5-6 const add = (a, b) =>", "7-7 export default function ()"],
    ),
    "a.ts": (
        "export interface Item {\n  price(): number;\n}\ntype Id = string;\nfunction f<T>(a: T): T {\n return a }\n",
        ["1-3 export interface Item", "  2-2 price(): number", "4-4 type Id = string", "5-6 function f<T>(a: T): T"],
    ),
    "a.tsx": ("export const View = () => <p>hi</p>;\n", ["1-1 export const View = () =>"]),
    "a.go": (
        "package a\ntype Shop struct {\n\tn int\n}\nfunc (s *Shop) Buy(n int) error {\n\treturn nil\n}\n",
        ["2-4 type Shop struct", "5-7 func (s *Shop) Buy(n int) error"],
    ),
    "a.rs": (
        "pub struct Shop {\n    n: u8,\n}\nimpl Shop {\n    pub fn buy(&self) -> u8 {\n        1\n    }\n}\n",
        ["1-3 pub struct Shop", "4-8 impl Shop", "  5-7 pub fn buy(&self) -> u8"],
    ),
    "A.java": (
        "public class Shop {\n  Shop() {}\n  public int buy(String item) {\n    return 1;\n  }\n}\n",
        ["1-6 public class Shop", "  2-2 Shop()", "  3-5 public int buy(String item)"],
    ),
    "a.c": (
        "typedef struct {\n  int n;\n} shop;\nstatic char *buy(int n) {\n  return 0;\n}\nint sell(void);\n",
        ["1-3 typedef struct {…} shop", "4-6 static char *buy(int n)", "7-7 int sell(void)"],
    ),
    "a.CPP": (
        "namespace town {\ntemplate <class T>\nclass Shop {\n  T &buy(int n);\n};\n}\nvoid town::open() {\n}\n",
        ["1-6 namespace town", "  2-5 template <class T> class Shop", "    4-4 T &buy(int n)", "7-8 void town::open()"],
    ),
    "a.cs": (
        'namespace Town;\nclass Shop : Base {\n  public int Count { get; set; }\n  [Get("{id}")]\n'
        "  int Buy(int n) => n;\n  int this[int i] => i;\n  event Handler Sold;\n}\n",
        [
            "1-8 namespace Town",
            "  2-8 class Shop : Base",
            "    3-3 public int Count",
            '    4-5 [Get("{id}")] int Buy(int n)',
            "    6-6 int this[int i]",
            "    7-7 event Handler Sold",
        ],
    ),
    "a.rb": (
        "module Town\n  class Shop < Base\n    # Opens.\n    def self.open(at = {})\n    end\n"
        "    def buy!(n)\n      n\n    end\n  end\nend\n",
        ["1-10 module Town", "  2-9 class Shop < Base", "    4-5 def self.open(at = {})", "    6-8 def buy!(n)"],
    ),
    "a.php": (
        "<p><?php\nnamespace Town;\ntrait Shop {\n  public function buy($n): int {\n  }\n}\nfunction f() {}\n?></p>\n",
        ["3-6 trait Shop", "  4-5 public function buy($n): int", "7-7 function f()"],
    ),
    "a.kt": (
        "data class Shop(val n: Int) {\n  val size: Int\n    get() = n\n  companion object {\n"
        "    fun open(f: () -> Unit = {}) = 1\n  }\n}\nobject Town\n",
        [
            "1-7 data class Shop(val n: Int)",
            "  2-3 val size: Int",
            "  5-5 fun open(f: () -> Unit = {})",
            "8-8 object Town",
        ],
    ),
    "a.swift": (
        "struct Shop {\n  init(n: Int) {}\n  var size: Int { 3 }\n}\nextension Shop: Store {\n"
        "  func buy(_ n: Int) -> Int {\n    n\n  }\n}\n",
        [
            "1-4 struct Shop",
            "  2-2 init(n: Int)",
            "  3-3 var size: Int",
            "5-9 extension Shop: Store",
            "  6-8 func buy(_ n: Int) -> Int",
        ],
    ),
    "a.sh": (
        "buy() {\n  cat <<END\nsell() {\nEND\n}\nfunction shop::open {\n  :\n}\n",
        ["1-5 buy()", "6-8 function shop::open"],
    ),
    "a.rst": (
        "=====\nGuide\n=====\nInstall\n=======\n\n::\n\n  Code\n  ----\n\n----\n\n.. _a:\nOn Linux\n~~~~\n\n"
        "Two lines\nof text\n-------\n\nShort\n--\n\nUse\n===\n",
        ["1-26 Guide", "  4-24 Install", "    15-24 On Linux", "  25-26 Use"],
    ),
    "a.md": (
        "---\ntitle: x\n---\n# Guide #\n```sh\n# not a heading\n```\nInstall\n-------\ntext\n# Appendix\n",
        ["4-10 # Guide", "  8-10 ## Install", "11-11 # Appendix"],
    ),
}


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize(("line_end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_languages(server, owner, name, line_end, encoding):
    source, expected = SOURCES[name]
    write_tree(server.root, {name: source.replace("\n", line_end).encode(encoding)})
    assert owner.call("get_outline", path=name).text.splitlines() == expected


@pytest.mark.parametrize(
    ("name", "symbol", "first", "last"),
    [
        ("a.py", "Shop.buy", 3, 7),
        ("a.py", "shop", 1, 7),
        ("a.rs", "Shop::buy", 5, 7),
        ("a.go", "Buy", 5, 7),
        ("a.go", "Shop.Buy", 5, 7),
        ("a.CPP", "town::open", 7, 8),
        ("a.CPP", "buy", 4, 4),
        ("a.c", "shop", 1, 3),
        ("a.md", "## Install", 8, 10),
        ("a.cs", "Town.Shop.Buy", 4, 5),
        ("a.cs", "Sold", 7, 7),
        ("a.rb", "Town::Shop.buy!", 6, 8),
        ("a.php", "Shop::buy", 4, 5),
        ("a.kt", "Shop.open", 5, 5),
        ("a.kt", "size", 2, 3),
        ("a.swift", "Shop.buy", 6, 8),
        ("a.swift", "init", 2, 2),
        ("a.sh", "shop::open", 6, 8),
        ("a.rst", "On Linux", 15, 24),
    ],
)
def test_read_one_definition(server, owner, name, symbol, first, last):
    source = SOURCES[name][0]
    write_tree(server.root, {name: source})
    result = owner.call("read_file", path=name, symbol=symbol)
    assert result.text == "".join(source.splitlines(keepends=True)[first - 1 : last])
    assert result.next is None


def test_a_symbol_that_is_missing_or_defined_twice(server, owner):
    write_tree(server.root, {name: source for name, (source, _) in SOURCES.items()})
    assert "Did you mean Shop?" in owner.refusal("read_file", path="a.py", symbol="Shopp")
    assert "also defined: Shop 4-8" in owner.call("read_file", path="a.rs", symbol="Shop").note


def test_files_and_folders_with_nothing_to_outline(server, owner):
    write_tree(server.root, {"data/a.csv": "a,b", "empty.py": "", "binary.py": bytes(9)})
    assert "has no outline" in owner.refusal("get_outline", path="data/a.csv")
    assert owner.call("get_outline", path="data").note == "[no source or Markdown files that can be outlined]"
    write_tree(server.root, {"other/a.hs": "main = pure ()", "other/b.hs": ""})
    assert owner.call("get_outline", path="other").note.endswith("cannot outline 2 .hs files: use search_text]")
    assert owner.call("get_outline", path="empty.py").note == "[no definitions or headings]"
    assert owner.call("get_outline").text == "binary.py\nempty.py"


def test_a_long_outline_comes_in_pages(server, owner):
    write_tree(server.root, {"a.py": "".join(f"def function_{number}(): pass\n" for number in range(3000))})
    lines = [line for page in owner.pages("get_outline", path="a.py") for line in page.text.splitlines()]
    assert lines == [f"{number + 1}-{number + 1} def function_{number}()" for number in range(3000)]


@pytest.mark.parametrize(("files", "results"), [(200, 1), (700, 2)])
def test_a_map_gives_up_detail_before_files(server, owner, files, results):
    source = "class Big:\n" + "".join(f"    def method_{number}(self): pass\n" for number in range(40))
    write_tree(server.root, {f"src/m{number:03}.py": source for number in range(files)})
    pages = owner.pages("get_outline", path="src")
    assert len(pages) == results
    assert all(len(page.text) <= 32_000 and "main names only" in page.note for page in pages)
    lines = [line for page in pages for line in page.text.splitlines()]
    assert [line.partition(",")[0] for line in lines] == [f"src/m{n:03}.py: Big 1-41" for n in range(files)]


def test_three_questions_about_a_real_project_take_one_call_each(serve):
    package = Path(readroom.__file__).parent
    reader = serve(folders=package).owner
    assert "formats/code/languages.py" in reader.call("list_files").text
    where = reader.call("search_text", pattern="class Grammar")
    assert re.fullmatch(r"formats/code/languages.py:\d+:class Grammar\(NamedTuple\):", where.text)
    assert len(where.everything) < 500
    shown = reader.call("read_file", path="formats/code/languages.py", symbol="Grammar").text
    assert (
        shown.startswith("class Grammar(NamedTuple):") and shown in (package / "formats/code/languages.py").read_text()
    )


def test_a_symbol_is_its_implementation_not_its_stub(server, owner):
    body = "def f(a):\n    a += 1\n    return a\n"
    write_tree(server.root, {"a.py": "@overload\ndef f(a: int): ...\n" + body + "class C:\n    def f(self): ...\n"})
    for arguments in ({"symbol": "f"}, {"symbol": "def f"}, {"symbol": "f", "offset": 1}):
        result = owner.call("read_file", path="a.py", **arguments)
        assert result.text == body
        assert "also defined: f 1-2, C.f 7-7" in result.note


def test_a_crowded_map_shortens_tests_first(server, owner):
    source = "".join(f"def function_number_{number}(): ...\n" for number in range(40))
    write_tree(server.root, {"src/a.py": source} | {f"tests/test_{number}.py": source for number in range(60)})
    lines = owner.call("get_outline").text.split("\n")
    assert [line.count("function_number") for line in lines] == [40] + [3] * 60


@pytest.mark.parametrize(
    ("name", "before", "definition", "after", "symbol"),
    [
        ("a.js", "module.exports = {\n", "  get: async () => {},\n", "};\n", "get"),
        ("a.js", "class B {\n", "  #p() {}\n", "}\n", "#p"),
        ("a.tsx", "", "const Button = forwardRef((p) => {\n  const click = () => {};\n});\n", "", "Button"),
        ("a.ts", "class A {\n", '  @Get(":id")\n  find() {}\n', "}\n", "A.find"),
        ("a.rs", "", "#[derive(Debug)]\nstruct Stack;\n", "impl Stack {\n  fn a() {}\n\n}\n", "Stack"),
        ("a.go", "package a\n", "func (s *Stack[T]) Push(x T) {}\n", "", "Stack.Push"),
        ("a.hpp", "class API_EXPORT Widget : public Base {\n", "  void draw();\n", "};\n", "Widget::draw"),
        ("a.hpp", "", "template<class T> void Box<T>::put(T t) {}\n", "", "Box::put"),
        ("a.md", "## 2.1.0\nnew\nnewer\n", "## 1.0\nold\n", "", "1.0"),
        ("a.md", "- ```sh\n  make\n  ```\n", "## Real\ntext\n", "## After\n", "## Real"),
    ],
)
def test_symbols_as_they_are_commonly_written(server, owner, name, before, definition, after, symbol):
    write_tree(server.root, {name: before + definition + after})
    assert owner.call("read_file", path=name, symbol=symbol).text == definition


@pytest.mark.parametrize(
    "before",
    [
        "<!--\n# Old\n\n| a | b | -->\n",
        "<pre>\n\n# Old\n</pre>\n",
        "````\n```\n# Old\n- a\n- b\n````\n",
        "    # Old\n",
        "> # Old\n",
        "- a\n- b\n---\n",
        "| a |\n|---|\n| b |\n---\n",
        "+++\n# Old\ntitle = 1\n+++\n",
        "\ufeff---\n# Old\ntitle: x\n---\n",
        "one\rline\n",
        "".join("  " * depth + "- deep\n" for depth in range(30)),
    ],
)
def test_what_only_looks_like_a_heading_in_markdown(before):
    found = outline("a.md", (before + "# Real\n").encode())
    assert [(item.name, item.first_line) for item in found] == [("Real", before.count("\n") + 1)]


def test_a_tag_in_a_documents_text_hides_no_heading():
    assert [item.name for item in outline("a.pptx", b"<script>\n\n## Slide 2\n")] == ["Slide 2"]


def test_a_statement_that_the_grammar_does_not_know_loses_no_definition():
    method = "  func f{}() {{\n    switch consume x {{\n    case .a(let v):\n      g {{ v }}\n    }}}} )\n  }}\n"
    source = "/**\n * A shop.\n */\nclass Shop {\n" + "".join(map(method.format, range(3))) + "}\n"
    found = [(item.depth, item.name, item.last_line) for item in outline("a.swift", source.encode())]
    assert found == [(0, "Shop", 23), (1, "f0", 10), (1, "f1", 16), (1, "f2", 22)]


def test_long_annotations_do_not_crowd_out_the_name():
    source = f'class A {{\n  [Description("{"words " * 50}")]\n  void Run() {{}}\n}}\n'
    assert outline("a.cs", source.encode())[1][1:] == (2, 3, "Run", "void Run()")


def test_no_language_is_both_with_and_without_an_outline():
    assert ".scala" in SOURCE_ENDINGS_WITHOUT_OUTLINE
    assert not [ending for ending in SOURCE_ENDINGS_WITHOUT_OUTLINE if has_outline("a" + ending)]
