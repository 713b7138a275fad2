"""How long a container's chunks are, by their headers. `structure` follows them through a video."""

import itertools
import re
import sys
import zlib
from collections.abc import Iterator

#: In place of a length: the rest of the file says nothing about the pictures.
UNCHECKED = 0
#: The bytes that `chunks_of` needs.
SIGNATURE_BYTES = 6 * 204


class Chunks:
    """Reads one file's chunk headers in order. This base stands for a stream that has none."""

    #: The bytes that the next call of `length` needs.
    needs = 20
    #: The size that the file declares. Whatever follows is a camera's trailer.
    end: int | None = None
    #: A picture is one chunk, so damage to a header puts the picture before it in doubt.
    one_picture = False
    #: FFmpeg finds the pictures by searching for the codec's start codes.
    searched = False

    def length(self, data: bytes, position: int) -> int | None:
        """From `data`, which is at `position`, to the next header. None if `data` is no header.

        It may raise IndexError instead, where a header runs past `data`. If it gives None and has
        raised `needs`, it is called again with that much.
        """
        return UNCHECKED


class _Raw(Chunks):
    searched = True


class _Blank(_Raw):
    """Zeros at the start are padding only if a start code follows them."""

    needs = 1 << 16

    def length(self, data: bytes, position: int) -> int | None:
        rest = data.lstrip(b"\0")
        if not rest:
            return len(data)
        return UNCHECKED if rest[0] == 1 else None


class _Avi(Chunks):
    one_picture = True
    _TAG = re.compile(rb"[\w ]{4}")

    def length(self, data: bytes, position: int) -> int | None:
        # A chunk of odd length is padded, but not by every camera.
        pad = position % 2 if self._TAG.match(data, 1) else 0
        if not self._TAG.match(data, pad) or len(data) < pad + 8:
            return 1 if len(data) == 1 and position % 2 else None
        tag, size = data[pad : pad + 4], _little(data, pad + 4, 4)
        if tag == b"RIFF":
            self.end = position + pad + 8 + size if 4 < size < 0xFFFFFFFF else None
        if tag not in (b"RIFF", b"LIST"):
            return pad + 8 + size
        if tag == b"RIFF" or data[pad + 8 : pad + 12] in (b"hdrl", b"strl", b"movi", b"rec "):
            return pad + 12
        return pad + 8 + size if self._TAG.match(data, pad + 8) else None


class _Matroska(Chunks):
    one_picture = True
    _SEGMENT, _CLUSTER = 0x18538067, 0x1F43B675
    # The other elements that a segment or a cluster may hold (RFC 9559), and the EBML header.
    _OTHERS = (
        *(0xA3, 0xA0, 0xE7, 0x5854, 0xA7, 0xAB, 0xAF, 0xEC, 0xBF, 0x1A45DFA3),
        *(0x114D9B74, 0x1549A966, 0x1654AE6B, 0x1C53BB6B, 0x1941A469, 0x1043A770, 0x1254C367),
    )

    def length(self, data: bytes, position: int) -> int | None:
        start = 9 - data[0].bit_length()
        width = 9 - data[start].bit_length()
        unknown = (1 << 7 * width) - 1  # written by live recorders
        id, head = int.from_bytes(data[:start]), start + width
        size = int.from_bytes(data[start:head]) & unknown
        if width > 8:
            return None
        if id == self._SEGMENT:
            self.end = position + head + size if size < min(unknown, 1 << 48) else None
        if id in (self._SEGMENT, self._CLUSTER):
            return head
        is_blank_block = id == 0xA3 and not any(data[head : head + 1])  # it names no track
        return head + size if id in self._OTHERS and not is_blank_block else None


class _Flv(Chunks):
    """Each tag is taken with the size of the previous one, which precedes it."""

    one_picture = True

    def length(self, data: bytes, position: int) -> int | None:
        if position == 0:
            return int.from_bytes(data[5:9])
        if len(data) == 4:
            return 4
        if data[4:7] == b"FLV":  # recordings were joined
            return 4 + int.from_bytes(data[9:13])
        kind, size = data[4] & 0x1F, int.from_bytes(data[5:8])
        names_no_codec = kind == 9 and size > 0 and data[15] == 0
        is_tag = kind in (8, 9, 15, 18) and not any(data[12:15]) and not names_no_codec
        return 15 + size if is_tag else None


class _Mp4(Chunks):
    """Unless it is in fragments, its index finds every picture, and only a cut matters."""

    _fragments = False

    def length(self, data: bytes, position: int) -> int | None:
        size, kind = int.from_bytes(data[:4]), data[4:8]
        size = int.from_bytes(data[8:16]) if size == 1 else size
        if kind == b"mfra":  # the fragments' index, which comes last
            return UNCHECKED
        if kind in (b"moof", b"traf"):
            self._fragments, self.end = True, None
            return 8
        if self._fragments and not kind.replace(b" ", b"_").decode("latin-1").isidentifier():
            return None
        if not self._fragments:
            self.end = None if kind in (b"mdat", b"moov") else position
        return size if size >= 8 else UNCHECKED  # 0 means "to the end of the file"


class _Y4m(Chunks):
    one_picture, needs = True, 256
    _frame = 0

    def length(self, data: bytes, position: int) -> int | None:
        line = data[: data.find(b"\n") + 1]
        if position:
            return len(line) + self._frame if line.startswith(b"FRAME") else None
        sides = re.search(rb" W(\d+)", line), re.search(rb" H(\d+)", line)
        if not (sides[0] and sides[1]):
            return UNCHECKED
        width, height = int(sides[0][1]), int(sides[1][1])
        found = re.search(rb"(?i)(?: C|XYSCSS=)(mono|4\d\d)(alpha)?p?(\d*)", line)
        colours, alpha, bits = found.groups() if found else (b"420", None, b"")
        across, down = {b"420": (2, 2), b"422": (2, 1), b"411": (4, 1)}.get(colours, (1, 1))
        chroma = -(-width // across) * -(-height // down) if colours.isdigit() else 0
        samples = width * height * (2 if alpha else 1) + 2 * chroma
        self._frame = samples * (2 if int(bits or 8) > 8 else 1)
        return len(line)


class _Ivf(Chunks):
    one_picture = True

    def length(self, data: bytes, position: int) -> int | None:
        if position == 0:
            return _little(data, 6, 2)
        return 12 + _little(data, 0, 4) if any(data[:12]) else None


class _Gif(_Raw):
    """Each picture or extension has a header, and then blocks of data up to an empty one."""

    _in_blocks = False

    def length(self, data: bytes, position: int) -> int | None:
        if self._in_blocks:
            length = 0
            while self._in_blocks and length < len(data):
                self._in_blocks = data[length] > 0
                length += 1 + data[length]
        elif position == 0:
            length = 13 + self._palette(data[10])
        elif data[:1] in (b",", b"!"):
            length = 2 if data[:1] == b"!" else 11 + self._palette(data[9])
            self._in_blocks = True
        else:
            return UNCHECKED if data[:1] == b";" else None
        # The file must not end before the blocks do.
        self.end = sys.maxsize if self._in_blocks else None
        return length

    @staticmethod
    def _palette(flags: int) -> int:
        return 6 << (flags & 7) if flags & 0x80 else 0


class _Mxf(Chunks):
    one_picture, needs = True, 25
    _FOOTER = bytes.fromhex("020501010d0102010104")

    def length(self, data: bytes, position: int) -> int | None:
        if not data.startswith(b"\x06\x0e\x2b\x34"):
            return None
        if data[4:14] == self._FOOTER:
            return UNCHECKED
        width = max(data[16] - 0x80, 0)
        return 17 + width + (int.from_bytes(data[17 : 17 + width]) if width else data[16])


class _RealMedia(Chunks):
    one_picture, _in_data = True, False

    def length(self, data: bytes, position: int) -> int | None:
        if data.startswith(b"DATA"):
            self._in_data = True
            return 18
        if not self._in_data:
            return int.from_bytes(data[4:8]) or None
        if data.startswith(b"INDX") or data == bytes(8):  # FFmpeg ends a file with those zeros
            return UNCHECKED
        size = int.from_bytes(data[2:4])
        return size if int.from_bytes(data[:2]) <= 1 and size >= 12 else None


class _Ogg(Chunks):
    """FFmpeg passes over a page whose checksum is wrong."""

    needs = 27
    _MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))

    def length(self, data: bytes, position: int) -> int | None:
        if not data.startswith(b"OggS"):
            return None
        head = 27 + data[26]
        self.needs = head + sum(data[27:head])
        page = data[: self.needs]
        if len(page) < self.needs:
            return None
        # Ogg's CRC is zlib's with the bits of each byte in the other order, and not inverted.
        blanked = (page[:22] + bytes(4) + page[26:]).translate(self._MIRRORED)
        crc = (zlib.crc32(blanked, 0xFFFFFFFF) ^ 0xFFFFFFFF).to_bytes(4).translate(self._MIRRORED)
        if crc != page[22:26]:
            return None
        self.needs, self.end = 27, position + len(page) if page[5] & 4 else None  # a stream's last
        return len(page)


class _Asf(Chunks):
    """Objects, and then packets of one size, which their payloads and padding must fill."""

    needs = 100
    _HEADER, _PROPERTIES, _DATA = b"\x30\x26\xb2\x75", b"\xa1\xdc\xab\x8c", b"\x36\x26\xb2\x75"
    _INDEXES = b"\x90\x08\x00\x33", b"\xd3\x29\xe2\xd6"
    _packet, _live, _in_data = 0, False, False

    def length(self, data: bytes, position: int) -> int | None:
        if self._in_data:
            if position == self.end or data.startswith(self._INDEXES):
                return UNCHECKED
            return self._packet if self._is_packet(data) else None
        size = _little(data, 16, 8)
        if data.startswith(self._PROPERTIES):
            self._live, self._packet = bool(data[88] & 1), _little(data, 92, 4)
        if data.startswith(self._DATA):
            self.end = None if self._live or size <= 50 else position + size
            self._in_data, self.needs = True, self._packet
            return 50 if 0 < self._packet < 1 << 20 else UNCHECKED
        return 30 if data.startswith(self._HEADER) else size or None

    def _is_packet(self, data: bytes) -> bool:
        place = 1 + (data[0] & 0xF) if data[0] & 0x80 else 0  # error correction

        def field(kind: int) -> int:
            nonlocal place
            width = (0, 1, 2, 4)[kind & 3]
            place += width
            return _little(data, place - width, width)

        flags, kinds = field(1), field(1)
        size, _, padding = field(flags >> 5), field(flags >> 1), field(flags >> 3)
        place, end = place + 6, (size or self._packet) - padding
        payloads = field(1) if flags & 1 else 1
        for _ in range(payloads & 0x3F):
            stream, _, _, extra = field(1), field(kinds >> 4), field(kinds >> 2), field(kinds)
            place += extra
            size = field(payloads >> 6) if flags & 1 else end - place
            place += size
            if not (stream and extra and size > 0):
                return False
        return place <= end and not any(data[place:end])


class _Nut(Chunks):
    """A frame's header is a code and the fields that the main header's table gives that code."""

    one_picture, needs = True, 4096
    _PTS, _STREAM, _SIZE, _CHECKSUM, _RESERVED = 8, 16, 32, 64, 128
    _ELISION, _MATCH, _CODED, _INVALID = 1024, 2048, 4096, 8192
    _NAME = b"nut/multimedia container\0"

    def __init__(self) -> None:
        #: Flags, the size's multiplier and remainder, reserved fields, and the elided header.
        self._codes: list[tuple[int, int, int, int, int]] = []
        self._elided = [0]

    def length(self, data: bytes, position: int) -> int | None:
        if position == 0:
            return len(self._NAME)
        fields = _Numbers(data, 8 if data[0] == ord("N") else 1)
        if data[0] == ord("N"):
            size = next(fields)
            fields.place += 4 * (size > 4096)
            end = fields.place + size
            if not self._codes:
                self._read_table(fields, end - 4)
            return end if size >= 4 else None  # each ends in a checksum
        flags, multiplier, size, reserved, elision = self._codes[data[0]]
        flags ^= next(fields) if flags & self._CODED else 0
        kinds = self._STREAM, self._PTS, self._SIZE, self._MATCH, self._ELISION, self._RESERVED
        given = {kind: next(fields) for kind in kinds if flags & kind}
        for _ in range(given.get(self._RESERVED, reserved)):
            next(fields)
        size += multiplier * given.get(self._SIZE, 0)
        size -= self._elided[given.get(self._ELISION, elision)] if size <= 4096 else 0
        is_frame = size >= 0 and not flags & self._INVALID
        return fields.place + 4 * bool(flags & self._CHECKSUM) + size if is_frame else None

    def _read_table(self, fields: "_Numbers", end: int) -> None:
        for _ in range(3 if next(fields) > 3 else 2):  # the version, streams and distance
            next(fields)
        for _ in range(2 * next(fields)):  # time bases
            next(fields)
        multiplier, elision = 1, 0
        while len(self._codes) < 255:
            flags = next(fields)
            given = {place: next(fields) for place in range(next(fields))}
            multiplier, size, elision = (
                given.get(1, multiplier),
                given.get(3, 0),
                given.get(7, elision),
            )
            for more in range(min(given.get(5, multiplier - size), 255)):
                self._codes.append((flags, multiplier, size + more, given.get(4, 0), elision))
        self._codes.insert(ord("N"), (self._INVALID, 0, 0, 0, 0))
        for _ in range(next(fields) if fields.place < end else 0):
            self._elided.append(next(fields))
            fields.place += self._elided[-1]
        self.needs = 64


class _Numbers(Iterator[int]):
    """NUT's numbers have seven bits to a byte, and the top bit set if another byte follows."""

    def __init__(self, data: bytes, place: int) -> None:
        self._data, self.place = data, place

    def __next__(self) -> int:
        value, byte = 0, 0x80
        while byte & 0x80:
            byte = self._data[self.place]
            value, self.place = value << 7 | byte & 0x7F, self.place + 1
        return value


class _Transport(_Raw):
    """Packets of `stride` bytes from `first` on, each with a sync byte at `sync`."""

    def __init__(self, first: int, stride: int, sync: int) -> None:
        self._first, self.needs, self._sync = first, stride, sync

    def length(self, data: bytes, position: int) -> int | None:
        if position < self._first:
            return self._first
        marks = data[self._sync :: self.needs]
        return (len(marks) - len(marks.lstrip(b"G"))) * self.needs or None


class _Program(_Raw):
    """Recorders put notes of their own between packs, so only a blank stretch is a break.

    A file may be padded at its end, and a Video CD has whole sectors that are empty.
    """

    _START = re.compile(rb"\0\0\x01[\xb9-\xff]")
    _ZEROS = re.compile(rb"^\0+|\0{64,}")
    _SECTOR, _MARGIN = 2324, 32
    _zeros = 0  # since the last pack

    def length(self, data: bytes, position: int) -> int | None:
        found = self._START.search(data)
        if not found or found.start() > 0:
            skipped = found.start() if found else max(len(data) - 3, 1)
            self._zeros += sum(map(len, self._ZEROS.findall(data, 0, skipped)))
            return skipped
        zeros, self._zeros = self._zeros, 0
        if zeros % self._SECTOR >= self._MARGIN:
            return None
        if data[3] == 0xBA:
            return 14 + (data[13] & 7) if data[4] & 0x40 else 12
        return 4 if data[3] == 0xB9 else 6 + int.from_bytes(data[4:6])


_KINDS: dict[bytes, type[Chunks]] = {
    rb"RIFF....AVI ": _Avi,
    rb"\x1a\x45\xdf\xa3": _Matroska,
    rb"FLV": _Flv,
    rb"....(ftyp|styp|moov|mdat|wide|free|skip)": _Mp4,
    rb"YUV4MPEG2": _Y4m,
    rb"DKIF": _Ivf,
    rb"\x06\x0e\x2b\x34": _Mxf,
    rb"\.RMF": _RealMedia,
    rb"GIF8": _Gif,
    rb"OggS": _Ogg,
    rb"\x30\x26\xb2\x75": _Asf,
    rb"nut/multimedia": _Nut,
    rb"\0\0\x01\xba": _Program,
    rb"\0{256}": _Blank,
    rb"\0\0+\x01|\xff\xd8\xff": _Raw,
}
_TRANSPORT_LAYOUTS = (188, 0), (192, 4), (204, 0)  # plain, M2TS, and with error correction


def chunks_of(start: bytes) -> Chunks:
    """The reader for a file that begins with these bytes."""
    for signature, kind in _KINDS.items():
        if re.match(signature, start, re.DOTALL):
            return kind()
    # A capture may begin inside a packet. One that does not is known even if damage soon follows.
    for marks, starts in (5, 204), (2, 1):
        for first, (stride, sync) in itertools.product(range(starts), _TRANSPORT_LAYOUTS):
            if start[first + sync :: stride].startswith(b"G" * marks):
                return _Transport(first, stride, sync)
    return Chunks()


def _little(data: bytes, place: int, width: int) -> int:
    return int.from_bytes(data[place : place + width], "little")
