"""Builds the font files in this folder from their packages. README.md gives the commands and the table format."""

import struct
import subprocess
import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

HERE = Path(__file__).parent
MODULES = Path(sys.argv[1])

# Nearly every misreading of misc-fixed 8x13 was its plain zero taken for the letter O.
SLASHED_ZERO_8X13 = [0x00, 0x00, 0x3C, 0x42, 0x46, 0x4E, 0x5A, 0x72, 0x62, 0x42, 0x3C, 0x00, 0x00]


def write_table(name, height, ascent, glyphs):
    """`glyphs` maps a code point to its width and its rows, each with the leftmost pixel in bit 15."""
    codes = sorted(code for code in glyphs if 0x20 <= code <= 0xFFFF)
    row_bytes = 1 if all(glyphs[code][0] <= 8 for code in codes) else 2
    out = bytearray(struct.pack("<BBBxI", height, ascent, row_bytes, len(codes)))
    for code in codes:
        out += struct.pack("<H", code)
    for code in codes:
        width, rows = glyphs[code]
        out.append(width)
        for row in rows:
            out += struct.pack(">H", row)[:row_bytes]
    (HERE / name).write_bytes(out)
    print(name, len(codes), "glyphs")


def misc_fixed(name):
    bdf = subprocess.check_output(["pcf2bdf", f"/usr/share/fonts/X11/misc/{name}.pcf.gz"], text=True)
    glyphs = {}
    for record in bdf.split("STARTCHAR")[1:]:
        fields = {line.split()[0]: line.split()[1:] for line in record.splitlines() if line.strip()}
        rows = record.split("BITMAP")[1].split("ENDCHAR")[0].split()
        glyphs[int(fields["ENCODING"][0])] = (int(fields["DWIDTH"][0]), [int(row, 16) << 8 for row in rows])
    return glyphs


def unifont():
    glyphs = {}
    for line in Path("/usr/share/unifont/unifont.hex").read_text().split():
        code, bits = line.split(":")
        digits = len(bits) // 16
        rows = [int(bits[i : i + digits].ljust(4, "0"), 16) for i in range(0, len(bits), digits)]
        glyphs[int(code, 16)] = (digits * 4, rows)
    return glyphs


def fusion_wide():
    """The outlines are squares of 100 units, so a pixel is set when its centre lies inside one."""
    package = MODULES / "@fontsource/fusion-pixel-12px-monospaced-sc"
    font = TTFont(package / "files/fusion-pixel-12px-monospaced-sc-latin-400-normal.woff")
    glyphs = {}
    for code, name in font.getBestCmap().items():
        if code < 0x2E80 or font["hmtx"][name][0] != 1200:
            continue
        points, ends, _ = font["glyf"][name].getCoordinates(font["glyf"])
        rows = [0] * 12
        for start, end in zip([0] + [e + 1 for e in ends], ends):
            contour = points[start : end + 1]
            for (x, y0), (_, y1) in zip(contour, contour[1:] + contour[:1]):
                for row in range(12):
                    if min(y0, y1) < 950 - row * 100 < max(y0, y1):
                        rows[row] ^= 0xFFFF >> max(0, round(x / 100))
        glyphs[code] = (12, [row & 0xFFF0 for row in rows])
    return glyphs


def sans():
    """IBM Plex Sans Medium with its slashed zero, and without hints or layout tables. Its licence wants a new name."""
    font = TTFont(MODULES / "@expo-google-fonts/ibm-plex-sans/500Medium/IBMPlexSans_500Medium.ttf", recalcTimestamp=False)
    for table in font["cmap"].tables:
        table.cmap[ord("0")] = "zero.alt01"
    options = subset.Options(hinting=False, layout_features=[], name_IDs=[0, 1, 2, 4, 6, 13, 14])
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "STAT", "meta"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=font.getBestCmap())
    subsetter.subset(font)
    for record in font["name"].names:
        if record.nameID in (1, 4, 6):
            record.string = "SnapcompactSans"
    font.save(HERE / "sans.ttf")


sans()
write_table("6x12.bin", 12, 10, misc_fixed("6x12"))
write_table("8x13.bin", 13, 11, misc_fixed("8x13") | {ord("0"): (8, [row << 8 for row in SLASHED_ZERO_8X13])})
write_table("cjk12.bin", 12, 10, fusion_wide())
write_table("uni16.bin", 16, 14, unifont())
