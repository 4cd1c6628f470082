//! The `hashlib` module, over the crates of each algorithm.

use std::cell::RefCell;

use data_encoding::HEXLOWER;
use sha2::Digest;

use super::base64::Payload;
use crate::runtime::prelude::*;

/// How much is hashed between two looks at the clock.
const CHUNK: usize = 1 << 16;
const BYTES_PER_STEP: usize = 8;

macro_rules! module {
    ($($name:literal)*) => {
        pub static MODULE: Module = Module {
            functions: natives! {
                new(name, data?, *, usedforsecurity = true, string?),
                file_digest(vm, fileobj, digest, /),
                $($name => (|data, secure, string| new($name, data, secure, string))(
                    data?, *, usedforsecurity = true, string?
                ),)*
            },
            types: &[&BLAKE2B, &BLAKE2S],
            ..Module::named("hashlib")
        };
    };
}

module!("md5" "sha1" "sha224" "sha256" "sha384" "sha512" "sha3_224" "sha3_256" "sha3_384" "sha3_512");

const MEMBERS: Type = Type {
    methods: natives! {
        "copy" => (Hash::twin)(self),
        "digest" => (|hash: &Hash| Bytes::from(hash.digest()))(self),
        "hexdigest" => (|hash: &Hash| HEXLOWER.encode(&hash.digest()))(self),
        "update" => (Hash::update)(self, data, /),
    },
    getters: natives! {
        "block_size" => (|hash: &Hash| hash.block_size)(self),
        "digest_size" => (|hash: &Hash| hash.digest().len())(self),
        "name" => (|hash: &Hash| hash.name)(self),
    },
    ..Type::named("_hashlib.HASH")
};

static HASH: Type = MEMBERS;

/// The class of one size of BLAKE2, and its [`Algorithm`].
macro_rules! blake2 {
    ($class:ident, $name:literal, $library:ident) => {
        static $class: Type = Type {
            name: concat!("_blake2.", $name),
            constructor: Some(native!($name => (|data: Option<&Value>, size: i32, key, salt, person, _: bool| {
                use $library::{BLOCKBYTES, KEYBYTES, OUTBYTES, PERSONALBYTES, Params, SALTBYTES};
                if !(1..=OUTBYTES as i32).contains(&size) {
                    let message = format!("digest_size must be between 1 and {OUTBYTES} bytes");
                    return Err(Error::value_error(message));
                }
                let state = Params::new()
                    .hash_length(size as usize)
                    .salt(at_most(SALTBYTES, "salt", salt)?)
                    .personal(at_most(PERSONALBYTES, "person", person)?)
                    .key(at_most(KEYBYTES, "key", key)?)
                    .to_state();
                Hash::new($name, BLOCKBYTES, state).fed(data)
            })(
                data?, *, digest_size = $library::OUTBYTES as i32, key?, salt?, person?,
                usedforsecurity = true
            ))),
            ..MEMBERS
        };

        impl Algorithm for $library::State {
            fn feed(&mut self, bytes: &[u8]) {
                self.update(bytes);
            }

            fn finish(&self) -> Vec<u8> {
                self.finalize().as_bytes().to_vec()
            }

            fn twin(&self) -> Box<dyn Algorithm> {
                Box::new(self.clone())
            }
        }
    };
}

blake2!(BLAKE2B, "blake2b", blake2b_simd);
blake2!(BLAKE2S, "blake2s", blake2s_simd);

fn at_most<'a>(most: usize, name: &str, given: Option<Payload<'a>>) -> Result<&'a [u8]> {
    Some(given.map_or(&[][..], |given| given.0))
        .filter(|bytes| bytes.len() <= most)
        .ok_or_else(|| Error::value_error(format!("maximum {name} length is {most} bytes")))
}

/// The state of one algorithm.
trait Algorithm {
    fn feed(&mut self, bytes: &[u8]);
    /// The digest so far. More can be fed afterwards.
    fn finish(&self) -> Vec<u8>;
    fn twin(&self) -> Box<dyn Algorithm>;
}

/// Any algorithm of the RustCrypto project.
struct RustCrypto<D>(D);

impl<D: Digest + Clone + 'static> Algorithm for RustCrypto<D> {
    fn feed(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> Vec<u8> {
        self.0.clone().finalize().to_vec()
    }

    fn twin(&self) -> Box<dyn Algorithm> {
        Box::new(RustCrypto(self.0.clone()))
    }
}

impl Algorithm for sha1_smol::Sha1 {
    fn feed(&mut self, bytes: &[u8]) {
        self.update(bytes);
    }

    fn finish(&self) -> Vec<u8> {
        self.digest().bytes().to_vec()
    }

    fn twin(&self) -> Box<dyn Algorithm> {
        Box::new(self.clone())
    }
}

struct Hash {
    name: &'static str,
    block_size: usize,
    state: RefCell<Box<dyn Algorithm>>,
    held: meter::Held,
}

impl Hash {
    fn new(name: &'static str, block_size: usize, state: impl Algorithm + 'static) -> Hash {
        Hash {
            name,
            block_size,
            held: meter::Held::new(size_of_val(&state)),
            state: RefCell::new(Box::new(state)),
        }
    }

    fn of<D: Digest + Clone + 'static>(name: &'static str, block_size: usize) -> Hash {
        Hash::new(name, block_size, RustCrypto(D::new()))
    }

    /// It takes OpenSSL's spellings too, like `SHA-256`.
    fn named(name: &str) -> Option<Hash> {
        Some(match &*name.to_ascii_lowercase() {
            "md5" => Hash::of::<md5::Md5>("md5", 64),
            "sha1" | "sha-1" => Hash::new("sha1", 64, sha1_smol::Sha1::new()),
            "sha224" | "sha-224" => Hash::of::<sha2::Sha224>("sha224", 64),
            "sha256" | "sha-256" => Hash::of::<sha2::Sha256>("sha256", 64),
            "sha384" | "sha-384" => Hash::of::<sha2::Sha384>("sha384", 128),
            "sha512" | "sha-512" => Hash::of::<sha2::Sha512>("sha512", 128),
            "sha512_224" | "sha512-224" => Hash::of::<sha2::Sha512_224>("sha512_224", 128),
            "sha512_256" | "sha512-256" => Hash::of::<sha2::Sha512_256>("sha512_256", 128),
            "sha3_224" | "sha3-224" => Hash::of::<sha3::Sha3_224>("sha3_224", 144),
            "sha3_256" | "sha3-256" => Hash::of::<sha3::Sha3_256>("sha3_256", 136),
            "sha3_384" | "sha3-384" => Hash::of::<sha3::Sha3_384>("sha3_384", 104),
            "sha3_512" | "sha3-512" => Hash::of::<sha3::Sha3_512>("sha3_512", 72),
            "blake2b" => Hash::new("blake2b", 128, blake2b_simd::State::new()),
            "blake2s" => Hash::new("blake2s", 64, blake2s_simd::State::new()),
            _ => return None,
        })
    }

    fn fed(self, data: Option<&Value>) -> Result<Hash> {
        data.map_or(Ok(()), |data| self.update(data)).map(|()| self)
    }

    fn update(&self, data: &Value) -> Result<()> {
        match data {
            Value::Bytes(bytes) => in_chunks(bytes, |chunk| self.state.borrow_mut().feed(chunk)),
            Value::Str(_) => Err(Error::type_error("Strings must be encoded before hashing")),
            _ => Err(Error::type_error(
                "object supporting the buffer API required",
            )),
        }
    }

    fn digest(&self) -> Vec<u8> {
        meter::charge_later(8 * self.block_size);
        self.state.borrow().finish()
    }

    fn twin(&self) -> Hash {
        Hash {
            state: RefCell::new(self.state.borrow().twin()),
            held: self.held.clone(),
            ..*self
        }
    }
}

/// Passes bytes to a checksum, each piece after it has been charged.
pub(super) fn in_chunks(bytes: &[u8], mut feed: impl FnMut(&[u8])) -> Result<()> {
    (bytes.chunks(CHUNK))
        .try_for_each(|chunk| meter::charge(chunk.len() / BYTES_PER_STEP).map(|()| feed(chunk)))
}

/// `string` is an older name of `data`.
fn new(name: &str, data: Option<&Value>, _secure: bool, string: Option<&Value>) -> Result<Hash> {
    if data.is_some() && string.is_some() {
        return Err(Error::type_error("give only one of 'data' and 'string'"));
    }
    meter::charge_bytes(name.len())?;
    Hash::named(name)
        .ok_or_else(|| Error::value_error(format!("unsupported hash type {name}")))?
        .fed(data.or(string))
}

fn file_digest(vm: &mut Vm, file: &Value, digest: &Value) -> Result<Value> {
    let hash = match digest.as_str() {
        Some(name) => new(name, None, true, None)?.into(),
        None => vm.call(digest, &[])?,
    };
    // All of a `BytesIO` counts, wherever its position is.
    let method = match file.class().short_name() {
        "BytesIO" => Some("getvalue"),
        "BufferedReader" | "BufferedRandom" => Some("read"),
        _ => None,
    };
    let Some(method) = method else {
        return Err(Error::value_error(format!(
            "'{}' is not a file-like object in binary reading mode.",
            file.repr()?
        )));
    };
    let content = vm.call_method(file, method, &[])?;
    vm.call_method(&hash, "update", &[content]).map(|_| hash)
}

impl Instance for Hash {
    const NAME: &'static str = "_hashlib.HASH";
}

impl Object for Hash {
    fn class(&self) -> &'static Type {
        match self.name {
            "blake2b" => &BLAKE2B,
            "blake2s" => &BLAKE2S,
            _ => &HASH,
        }
    }
}
