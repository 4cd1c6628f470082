//! The Python that translations of `sed` share.

/// GNU matches no byte that is not UTF-8, even with `.`, but takes one for Latin-1 to find a word's edge.
/// So the stand-in for such a letter is a letter. The C library also accepts some forms that are not UTF-8.
pub const DECODE: &str = r#"def sed_decode(data):
    """Each byte that is not UTF-8 becomes a character of SED_RAW, which no pattern takes."""
    if data.isascii():
        return data.decode()
    if any(lead in data for lead in (b"\xf0\xb1\x8a", b"\xf0\xb1\x8b", b"\xf4\x8f\xbe", b"\xf4\x8f\xbf")):
        raise ValueError("the file holds characters that stand for stray bytes here; use sed itself")
    try:
        return data.decode()
    except UnicodeDecodeError:
        if re.search(rb"\xed[\xa0-\xbf][\x80-\xbf]|(\xf4[\x90-\xbf]|[\xf5-\xfd][\x80-\xbf])[\x80-\xbf]{2}", data):
            raise ValueError("systems differ on whether this file is UTF-8; use sed itself")
    marks = {f"{n:x}": chr(n + (0x31200 if chr(n).isalpha() else 0x10FF00)) for n in set(data) if n > 127}
    text = data.replace(b"\\", rb"\x5c").decode(errors="backslashreplace")
    return re.sub(r"\\x(..)", lambda m: marks.get(m[1], "\\"), text)
SED_RAW = "\U00031280-\U000312ff\U0010ff80-\U0010ffff"
"#;

pub const ENCODE: &str = r#"def sed_encode(text):
    data = text.encode()
    if b"\xf0\xb1" not in data and b"\xf4\x8f" not in data:
        return data
    stray = rb"\xf0\xb1[\x8a\x8b].|\xf4\x8f[\xbe\xbf]."
    return re.sub(stray, lambda m: bytes([ord(m[0].decode()) % 256]), data)
"#;

pub const BLANK: &str = r#"SED_BLANK = r" \t\u1680\u2000-\u2006\u2008-\u200a\u205f\u3000"
"#;

/// Python takes `²` for a part of a word, and the C library takes the vowel signs of many scripts.
/// The listed blocks hold no such character.
pub const SURE: &str = r#"def sed_sure(pattern, text):
    """The text, unless a match depends on a character that is a letter only to some systems."""
    if text.isascii():
        return text
    rare = (r"[^\0-\xb1\xb4-\xb8\xba\xbb\xbf-\u0344\u0370-\u052f\u1e00-\u206f\u20a0-\u20bf\u2190-\u245f"
            r"\u2500-\u2775\u2794-\u2bff\u3000-\u30ff\u4e00-\u9fff\ufe0f\ufeff-\uffef\U0001f300-\U0001faff\U0010ff80-\U0010ffff]")
    odd = {c for c in re.findall(rare, text) if not c.isalpha() and not c.isdecimal()}
    if odd:
        other = re.sub(f"[{''.join(odd)}]", lambda m: "\xa7" if m[0].isalnum() else "\xaa", text)
        if [m.regs for m in pattern.finditer(text)] != [m.regs for m in pattern.finditer(other)]:
            raise ValueError(f"systems differ on which of {sorted(odd)} are letters; list the letters that you mean")
    return text
"#;

pub const CASE: &str = r#"def sed_case(text, change):
    """Changes the case of each character by itself."""
    changed = "".join([c if c == "\xdf" else change(c) for c in text])
    if len(changed) != len(text) or "\0" in text:
        raise ValueError(f"systems differ on the other case of {text!r}; write it out")
    return changed
"#;

pub const COUNTED: &str = r#"def sed_counted(pattern, new, line, first, last):
    """Replaces the matches from first to last. An empty one right after another does not count."""
    result, done, count, previous = line[:0], 0, 0, None
    for m in pattern.finditer(line):
        if m.end() != previous:
            count, previous = count + 1, m.end()
            if first <= count <= last:
                result, done = result + line[done:m.start()] + new(m), m.end()
    return result + line[done:], count >= first
"#;

pub const BLOCKS: &str = r#"def sed_blocks(data, needed, change):
    """Changes some lines at a time, as text, if they hold what is needed. Also counts the changes."""
    if needed not in data:
        return data, 0
    out, total, at = b"", 0, 0
    for _ in range(len(data) + 1):
        start, at = at, data.find(b"\n", at + 8192) + 1 or len(data) + 1
        block = data[start:at - 1]
        text, count = change(sed_decode(block)) if needed in block else ("", 0)
        out += sed_encode(text) if count else block
        total += count
        if at > len(data):
            return out, total
        out += b"\n"
"#;

pub const OFFSET: &str = r#"def sed_offset(data, number):
    """Where a line starts. Each line on the way has at least one byte."""
    at, left = 0, number - 1
    for _ in range(number):
        if left == 0 or at == len(data):
            break
        start, at = at, data.find(b"\n", at + left - 1) + 1 or len(data)
        left -= data.count(b"\n", start, at)
    return at
"#;

pub const HOLDING: &str = r#"def sed_holding(data, pattern):
    """Where the lines start that hold a match."""
    starts = dict.fromkeys([data.rfind(b"\n", 0, m.start()) + 1 for m in re.finditer(pattern, data)])
    starts.pop(len(data), None)
    return list(starts)
"#;
