import base64
import io
import random

import pytest
from PIL import Image

from tests.support.server import write_tree


def picture_bytes(image, kind, **options):
    output = io.BytesIO()
    image.save(output, kind, **options)
    return output.getvalue()


def picture_in(result):
    assert result.blocks[0]["type"] == "image"
    image = Image.open(io.BytesIO(base64.b64decode(result.blocks[0]["data"])))
    assert result.blocks[0]["mimeType"] == Image.MIME[image.format]
    return image


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP"])
@pytest.mark.parametrize("tool", ["read_file", "read_binary_file"])
def test_a_small_picture_comes_as_it_is_whatever_its_name(server, owner, kind, tool):
    data = picture_bytes(Image.new("RGB", (20, 10), "red"), kind)
    write_tree(server.root, {"picture.png": data})
    result = owner.call(tool, path="picture.png")
    assert base64.b64decode(result.blocks[0]["data"]) == data
    assert picture_in(result).format == kind


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "BMP", "TIFF"])
def test_a_large_picture_is_scaled(server, owner, kind):
    write_tree(server.root, {"picture": picture_bytes(Image.new("RGB", (3136, 1000), "blue"), kind)})
    result = owner.call("read_file", path="picture")
    assert picture_in(result).size == (1568, 500)
    assert picture_in(result).getpixel((9, 9))[2] > 250
    assert result.note == "[scaled from 3136x1000 to 1568x500]"
    assert "pixels: 3136x1000" in owner.call("get_file_info", path="picture").text


def test_a_picture_that_will_not_compress_becomes_a_jpeg_that_fits(server, owner):
    noise = Image.frombytes("RGBA", (1500, 1500), random.Random(1).randbytes(1500 * 1500 * 4))
    write_tree(server.root, {"noise.png": picture_bytes(noise, "PNG", compress_level=0)})
    result = owner.call("read_file", path="noise.png")
    assert picture_in(result).format == "JPEG"
    assert len(result.blocks[0]["data"]) < 2**20


def test_a_photograph_is_turned_upright(server, owner):
    exif = Image.Exif()
    exif[0x0112] = 6
    write_tree(server.root, {"photo.jpg": picture_bytes(Image.new("RGB", (40, 20)), "JPEG", exif=exif)})
    assert picture_in(owner.call("read_file", path="photo.jpg")).size == (20, 40)


def test_sixteen_bit_grey_keeps_its_shade(server, owner):
    write_tree(server.root, {"scan.tiff": picture_bytes(Image.new("I;16", (8, 8), 32768), "TIFF")})
    assert picture_in(owner.call("read_file", path="scan.tiff")).getpixel((0, 0)) == (128, 128, 128)


def test_damaged_and_explosive_pictures_are_refused(server, owner):
    whole = picture_bytes(Image.effect_noise((200, 200), 50), "PNG")
    write_tree(
        server.root, {"cut.png": whole[:500], "bomb.png": picture_bytes(Image.new("1", (12_000, 12_000)), "PNG")}
    )
    assert "the picture is damaged" in owner.refusal("read_file", path="cut.png")
    assert "12000x12000 pixels" in owner.refusal("read_file", path="bomb.png")
    assert "problem: cut.png cannot be read" in owner.call("get_file_info", path="cut.png").text
    assert "skipped 1 failed OCR page (cut.png)" in owner.call("search_text", pattern="a", path="cut.png").note


def test_audio_and_blobs(server, owner):
    write_tree(server.root, {"a.wav": b"RIFF\0\0\0\0WAVE", "a b.bin": bytes(range(256)), "false.png": b"<html>"})
    assert owner.call("read_binary_file", path="a.wav").blocks[0]["type"] == "audio"
    resource = owner.call("read_binary_file", path="a b.bin").blocks[0]["resource"]
    assert (resource["uri"], base64.b64decode(resource["blob"])) == ("file:///a%20b.bin", bytes(range(256)))
    assert owner.call("read_binary_file", path="false.png").blocks[0]["type"] == "resource"
    assert "page is for PDF files" in owner.refusal("read_binary_file", path="a.wav", page=1)


def test_over_a_megabyte_comes_as_a_link_that_works(server, owner):
    data = random.Random(2).randbytes(2**20 + 1)
    write_tree(server.root, {"big.bin": data, "fits.bin": data[1:]})
    link = owner.call("read_binary_file", path="big.bin").blocks[0]
    assert (link["type"], link["size"]) == ("resource_link", len(data))
    assert server.client(None).http.get(link["uri"]).content == data
    assert base64.b64decode(owner.call("read_binary_file", path="fits.bin").blocks[0]["resource"]["blob"]) == data[1:]
