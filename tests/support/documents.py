"""Documents for tests: PDFs written by hand, and anything that LibreOffice can write."""

import subprocess

from tests.support.programs import program


def pdf(pages):
    """Each page is a list of lines. An empty one is like a scan: it has a drawing and no text."""
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{' '.join(f'{4 + 2 * n} 0 R' for n in range(len(pages)))}] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for lines in pages:
        drawing = "BT /F 10 Tf 12 TL 40 760 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        drawing = drawing if lines else "0 0 306 792 re f"
        objects.append(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >> "
            f"/Contents {len(objects) + 2} 0 R >>"
        )
        objects.append(f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream")
    parts, offsets, size = ["%PDF-1.4\n"], [], 9
    for number, body in enumerate(objects, 1):
        offsets.append(f"{size:010} 00000 n \n")
        parts.append(f"{number} 0 obj\n{body}\nendobj\n")
        size += len(parts[-1])
    count = len(objects) + 1
    table = f"xref\n0 {count}\n0000000000 65535 f \n{''.join(offsets)}"
    return f"{''.join(parts)}{table}trailer\n<< /Size {count} /Root 1 0 R >>\nstartxref\n{size}\n%%EOF\n".encode()


def saved_by_libreoffice(source, target, folder):
    """`target` is what --convert-to takes: an ending, and perhaps a filter with its options."""
    profile = f"-env:UserInstallation={(source.parent / 'profile').as_uri()}"
    command = [program("soffice", "libreoffice"), profile, "--headless", "--convert-to", target, "--outdir", folder]
    subprocess.run([*command, source], check=True, capture_output=True, timeout=180)
    return folder / f"{source.stem}.{target.partition(':')[0]}"
