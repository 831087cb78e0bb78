"""The programming languages that have outlines. Each is a tree-sitter grammar and a query for its definitions.

In a query, @scope is a definition whose members are listed, and what is inside a @leaf is not. @name is needed only
where the grammar gives a definition no name, or a wrong one.
"""

from typing import NamedTuple


class Grammar(NamedTuple):
    endings: str
    package: str  # What follows "tree_sitter_".
    query: str
    function: str = "language"
    bodies: tuple[str, ...] = ()  # The nodes that end a signature, where the grammar does not call them its body.
    # For a grammar that can lose a whole file to one statement: a statement that does nothing, to put in its place.
    empty_statement: bytes | None = None


_FUNCTION_VALUE = "[(arrow_function) (function_expression) (generator_function)]"
_JAVASCRIPT = f"""
    [(function_declaration) (generator_function_declaration) (method_definition)] @leaf
    (variable_declarator value: {_FUNCTION_VALUE}) @leaf
    (pair value: {_FUNCTION_VALUE}) @leaf
    (program (lexical_declaration (variable_declarator value: (call_expression (arguments {_FUNCTION_VALUE}))) @leaf))
    (assignment_expression right: {_FUNCTION_VALUE}) @leaf
    (export_statement value: {_FUNCTION_VALUE} @leaf)
    (export_statement (lexical_declaration (variable_declarator value: (call_expression)) @leaf))
    [(class_declaration) (class)] @scope
"""
_TYPESCRIPT = f"""{_JAVASCRIPT}
    [(function_signature) (method_signature) (abstract_method_signature)] @leaf
    [(type_alias_declaration) (enum_declaration)] @leaf
    (public_field_definition value: {_FUNCTION_VALUE}) @leaf
    [(abstract_class_declaration) (interface_declaration) (internal_module) (module)] @scope
"""
_C = """
    [(function_definition) (type_definition) (preproc_function_def) (enum_specifier body: (_))] @leaf
    (declaration declarator: [(function_declarator) (pointer_declarator (function_declarator))]) @leaf
    [(struct_specifier body: (_)) (union_specifier body: (_))] @scope
"""
_CPP = f"""{_C}
    (field_declaration declarator: [(function_declarator) (_ (function_declarator))]) @leaf
    (alias_declaration) @leaf
    [(class_specifier body: (_)) (namespace_definition)] @scope
"""
_GO = "[(function_declaration) (method_declaration) (method_elem) (type_alias)] @leaf (type_spec) @scope"
_RUST = """
    [(function_item) (function_signature_item) (struct_item) (enum_item) (union_item) (type_item)
     (macro_definition)] @leaf
    [(impl_item) (trait_item) (mod_item)] @scope
"""
_JAVA = """
    [(method_declaration) (constructor_declaration)] @leaf
    [(class_declaration) (interface_declaration) (enum_declaration) (record_declaration)
     (annotation_type_declaration)] @scope
"""
_C_SHARP = """
    [(method_declaration) (constructor_declaration) (destructor_declaration) (property_declaration)
     (event_declaration) (delegate_declaration) (enum_declaration) (local_function_statement)] @leaf
    (event_field_declaration (variable_declaration (variable_declarator name: (_) @name))) @leaf
    (operator_declaration "operator" @name) @leaf
    (conversion_operator_declaration "operator" @name) @leaf
    (indexer_declaration "this" @name) @leaf
    [(namespace_declaration) (file_scoped_namespace_declaration) (class_declaration) (struct_declaration)
     (interface_declaration) (record_declaration)] @scope
"""
_RUBY = "[(method) (singleton_method)] @leaf [(class name: (_)) (module name: (_))] @scope"
_PHP = """
    [(function_definition) (method_declaration)] @leaf
    [(namespace_definition body: (_)) (class_declaration) (interface_declaration) (trait_declaration)
     (enum_declaration)] @scope
"""
_KOTLIN = """
    [(function_declaration) (type_alias)] @leaf
    (secondary_constructor "constructor" @name) @leaf
    (property_declaration (variable_declaration . (identifier) @name) [(getter) (property_delegate)]) @leaf
    [(class_declaration) (object_declaration)] @scope
    (companion_object name: (_)) @scope
"""
_SWIFT = """
    [(function_declaration) (protocol_function_declaration) (protocol_property_declaration) (init_declaration)
     (typealias_declaration) (property_declaration computed_value: (_))] @leaf
    (macro_declaration (simple_identifier) @name) @leaf
    (deinit_declaration "deinit" @name) @leaf
    (subscript_declaration "subscript" @name) @leaf
    [(class_declaration) (protocol_declaration)] @scope
"""
_GRAMMARS = (
    Grammar(".py .pyi .pyw", "python", "(function_definition) @leaf (class_definition) @scope"),
    Grammar(".js .jsx .mjs .cjs", "javascript", f"{_JAVASCRIPT} (field_definition value: {_FUNCTION_VALUE}) @leaf"),
    Grammar(".ts .mts .cts", "typescript", _TYPESCRIPT, "language_typescript"),
    Grammar(".tsx", "typescript", _TYPESCRIPT, "language_tsx"),
    Grammar(".go", "go", _GO),
    Grammar(".rs", "rust", _RUST),
    Grammar(".java", "java", _JAVA),
    Grammar(".c", "c", _C),
    Grammar(".h .cc .cpp .cxx .c++ .hh .hpp .hxx", "cpp", _CPP),
    Grammar(".cs .csx", "c_sharp", _C_SHARP, bodies=("accessor_list", "arrow_expression_clause", ";")),
    Grammar(".rb .rake .gemspec", "ruby", _RUBY, bodies=("end",)),
    Grammar(".php .phtml", "php", _PHP, "language_php", bodies=(";",)),
    Grammar(
        ".kt .kts",
        "kotlin",
        _KOTLIN,
        bodies=("function_body", "class_body", "enum_class_body", "block", "getter", "property_delegate"),
        empty_statement=b"",
    ),
    Grammar(
        ".swift", "swift", _SWIFT, bodies=("computed_property", "protocol_property_requirements"), empty_statement=b""
    ),
    Grammar(".sh .bash .ksh", "bash", "(function_definition) @leaf", empty_statement=b":"),
)
GRAMMARS_BY_ENDING = {ending: grammar for grammar in _GRAMMARS for ending in grammar.endings.split()}

_WITHOUT_GRAMMAR = """
    .adb .ads .asm .astro .bat .cbl .clj .cljs .cmd .cob .coffee .cr .cu .dart .el .elm .erl .ex .exs .f .f90 .f95
    .fish .fs .fsx .gd .gleam .groovy .hs .jl .lisp .lua .m .ml .mli .mm .nim .pas .pl .pm .ps1 .psm1 .pyx .r .rkt
    .sas .scala .scm .sol .sql .sv .svelte .tcl .v .vb .vbs .vhd .vue .zig .zsh
"""
SOURCE_ENDINGS_WITHOUT_OUTLINE = frozenset(_WITHOUT_GRAMMAR.split())
