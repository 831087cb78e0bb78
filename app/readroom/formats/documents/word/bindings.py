"""Controls that are bound to data elsewhere in the file. Word fills them when it opens it, whatever text they hold."""

import re
from functools import cached_property

from lxml import etree

from readroom.formats.documents.package import Element, Package
from readroom.formats.documents.word.elements import CHANGES, W, first

_PREFIX = re.compile(r"""xmlns:(\w+)=['"]([^'"]+)['"]""")
# Word writes only paths of this form, and another could take any time to evaluate.
_PLAIN_PATH = re.compile(r"(?:/@?[\w:.-]+(?:\[[0-9]+\])?)+")
_PROPERTY_STORES = {
    "{6C3C8BC8-F283-45AE-878A-BAB7291924A1}": "core-properties",
    "{6668398D-A668-4E3E-A5EB-62B293D839F1}": "extended-properties",
}
_STORE_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/customXml}itemID"


class Bindings:
    def __init__(self, package: Package, part_name: str) -> None:
        self._package, self._part_name = package, part_name
        self._roots: dict[str, Element] = {}

    def fill(self, root: Element) -> Element:
        """Only plain text is filled: a date or a list shows its value in another form."""
        for binding in list(root.iter(W + "dataBinding")):
            properties = binding.getparent()
            if properties is None or first(properties, "text") is None:
                continue
            content = first(properties.getparent(), "sdtContent")
            if content is None or next(content.iter(*CHANGES), None) is not None:
                continue
            texts, bound = list(content.iter(W + "t")), self._value(binding)
            if texts and bound and "".join(bound.split()) != "".join("".join(t.text or "" for t in texts).split()):
                for text in texts:
                    text.text = ""
                texts[0].text = bound
                etree.strip_elements(properties, W + "showingPlcHdr")
        return root

    def _value(self, binding: Element) -> str:
        path, name = binding.get(W + "xpath", ""), self._stores.get(binding.get(W + "storeItemID", "").upper())
        if name is None or not _PLAIN_PATH.fullmatch(path):
            return ""
        if name not in self._roots:
            self._roots[name] = self._package.xml(name)
        prefixes = dict(_PREFIX.findall(binding.get(W + "prefixMappings", "")))
        try:
            return str(self._roots[name].xpath(f"string({path})", namespaces=prefixes))
        except etree.XPathError:
            return ""

    @cached_property
    def _stores(self) -> dict[str, str]:
        package = self._package
        stores = {store: name for store, kind in _PROPERTY_STORES.items() for name in package.related("", kind)}
        for name in package.related(self._part_name, "customXml"):
            for properties in package.related(name, "customXmlProps"):
                stores[package.xml(properties).get(_STORE_ID, "").upper()] = name
        return stores
