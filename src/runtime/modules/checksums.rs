//! The parts of `zlib` and `binascii` that scripts use beside `hashlib`: checksums, and hexadecimal.

use data_encoding::HEXLOWER_PERMISSIVE;

use super::base64::{Digits, ERROR, Payload};
use super::hashlib::in_chunks;
use crate::runtime::prelude::*;
use crate::runtime::types::{bytes, number};

pub static ZLIB: Module = Module {
    functions: natives! { adler32(data, value = Value::Int(1), /), crc32(data, value?, /) },
    ..Module::named("zlib")
};

pub static BINASCII: Module = Module {
    functions: natives! {
        crc32(data, crc?, /),
        hexlify(data, sep?, bytes_per_sep = 1),
        "b2a_hex" => hexlify(data, sep?, bytes_per_sep = 1),
        unhexlify(hexstr, /),
        "a2b_hex" => unhexlify(hexstr, /),
    },
    types: &[&ERROR],
    ..Module::named("binascii")
};

/// Only the low 32 bits of an earlier checksum count.
fn earlier(value: &Value) -> Result<u32> {
    let low = number::binary(BinaryOp::BitAnd, &value.to_integer()?, &u32::MAX.into())?;
    Ok(low.and_then(|low| low.as_int()).unwrap_or(0) as u32)
}

fn crc32(data: &Bytes, value: Option<&Value>) -> Result<u32> {
    let mut state = crc32fast::Hasher::new_with_initial(value.map_or(Ok(0), earlier)?);
    in_chunks(data, |chunk| state.update(chunk)).map(|()| state.finalize())
}

fn adler32(data: &Bytes, value: Value) -> Result<u32> {
    let mut state = adler2::Adler32::from_checksum(earlier(&value)?);
    // This reduces a start that is no checksum, even if there is no data.
    state.write_slice(&[]);
    in_chunks(data, |chunk| state.write_slice(chunk)).map(|()| state.checksum())
}

fn hexlify(Payload(data): Payload, sep: Option<&Value>, bytes_per_sep: i32) -> Result<Bytes> {
    bytes::hex::hex(&data.into(), sep, bytes_per_sep).map(|text| text.into_bytes().into())
}

fn unhexlify(Digits(digits): Digits) -> Result<Bytes> {
    if digits.len() % 2 == 1 {
        return Err(Error::new(&ERROR, "Odd-length string"));
    }
    (HEXLOWER_PERMISSIVE.decode(&digits).map(Bytes::from))
        .map_err(|_| Error::new(&ERROR, "Non-hexadecimal digit found"))
}
