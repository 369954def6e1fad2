"""RDF/XML as a user loads it, and that it reaches for nothing outside itself."""

import bz2
import socket
import unittest

from harness import CommandTest


def rdf_xml(value: str, doctype: str = "") -> str:
    return f"""{doctype}
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="x:">
  <rdf:Description rdf:about="x:s">{value}</rdf:Description>
</rdf:RDF>"""


class RdfXmlTest(CommandTest):
    def test_a_compressed_file_is_told_by_its_content(self) -> None:
        (self.folder / "kb.bz2").write_bytes(bz2.compress(rdf_xml("<p>é</p>").encode("utf-16")))
        self.semcep("kb load store kb.bz2")
        self.assertEqual(self.semcep("kb dump store").stdout, '<x:s> <x:p> "é" .\n')

    def test_nothing_external_is_read(self) -> None:
        server = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        server.setblocking(False)
        local = self.folder / "outside.dtd"
        local.write_text('<!ENTITY e "from outside">')
        for address in local.as_uri(), f"http://127.0.0.1:{server.getsockname()[1]}/outside.dtd":
            for doctype in (
                f'<!DOCTYPE rdf:RDF SYSTEM "{address}">',
                f'<!DOCTYPE rdf:RDF [<!ENTITY e SYSTEM "{address}">]>',
                f'<!DOCTYPE rdf:RDF [<!ENTITY % p SYSTEM "{address}"> %p;]>',
                f"""<!DOCTYPE rdf:RDF [<!ENTITY % p '<!ENTITY &#37; q SYSTEM "{address}">'> %p; %q;]>""",
            ):
                for value in "<p>&e;</p>", '<p rdf:resource="x:&e;"/>':
                    with self.subTest(doctype=doctype, value=value):
                        (self.folder / "kb.rdf").write_text(rdf_xml(value, doctype))
                        self.assertRegex(self.semcep("kb load store kb.rdf", 1).stderr, r"kb.rdf:\d+:.*ntity")
            (self.folder / "kb.rdf").write_text(rdf_xml("<p>1</p>", f'<!DOCTYPE rdf:RDF SYSTEM "{address}">'))
            self.semcep("kb load unused-dtd kb.rdf")
        self.assertRaises(BlockingIOError, server.accept)


if __name__ == "__main__":
    unittest.main()
