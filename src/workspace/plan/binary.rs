//! Git's binary patch, which `diff` uses for a file that is not UTF-8: the new content, deflated and in base 85.

use std::fmt::Write;

use miniz_oxide::deflate::core::{
    CompressorOxide, TDEFLFlush, compress_to_output, create_comp_flags_from_zip_params,
};

use crate::base::hunks::Patch;
use crate::base::{Budget, Stop};
use crate::patch::binary::DIGITS;
use crate::workspace::node::Body;

/// A line starts with a letter for the count of its bytes, so it holds at most 52.
const LINE: usize = 52;

/// How much is hashed or compressed between two looks at the clock.
const CHUNK: usize = 1 << 20;

/// Writes the patch from the content with the id `before`. `None` is no file.
pub fn write_patch(patch: &mut Patch, before: String, after: Option<&[u8]>) -> Result<(), Stop> {
    let content = after.unwrap_or_default();
    let ids = [before, blob_id(after, patch.budget)?];
    let packed = deflate(content, patch)?;
    let out = &mut patch.text;
    let _ = writeln!(out, "index {}", ids.join(".."));
    let _ = writeln!(out, "GIT binary patch\nliteral {}", content.len());
    for (index, line) in packed.chunks(LINE).enumerate() {
        if index % (CHUNK / LINE) == 0 {
            patch.budget.check()?;
        }
        out.push(char::from(DIGITS[9 + line.len()]));
        for group in line.chunks(4) {
            let mut bytes = [0; 4];
            bytes[..group.len()].copy_from_slice(group);
            let value = u32::from_be_bytes(bytes);
            let digit = |place| char::from(DIGITS[(value / 85u32.pow(place) % 85) as usize]);
            out.extend((0..5).rev().map(digit));
        }
        out.push('\n');
    }
    out.push('\n');
    Ok(())
}

fn deflate(content: &[u8], patch: &Patch) -> Result<Vec<u8>, Stop> {
    let mut compressor = Box::new(CompressorOxide::new(create_comp_flags_from_zip_params(
        6, 1, 0,
    )));
    let mut packed = Vec::new();
    let chunks = content.chunks(CHUNK).map(|chunk| (chunk, TDEFLFlush::None));
    for (chunk, flush) in chunks.chain([(&[][..], TDEFLFlush::Finish)]) {
        patch.budget.check()?;
        compress_to_output(&mut compressor, chunk, flush, |more| {
            packed.extend_from_slice(more);
            true
        });
        // These bytes, and a third more as digits.
        patch.make_room(packed.len() / 3 * 7)?;
    }
    Ok(packed)
}

/// Git applies a binary patch only to the very content that it names.
pub fn blob_id(content: Option<&[u8]>, budget: &Budget) -> Result<String, Stop> {
    let Some(content) = content else {
        return Ok("0".repeat(40));
    };
    let mut hasher = sha1_smol::Sha1::from(format!("blob {}\0", content.len()));
    for chunk in content.chunks(CHUNK) {
        budget.check()?;
        hasher.update(chunk);
    }
    Ok(hasher.digest().to_string())
}

/// The same for a body on the disk. `None` if that is no longer there.
pub fn streamed_id(body: &Body, budget: &Budget) -> Result<Option<String>, Stop> {
    let mut hasher = sha1_smol::Sha1::from(format!("blob {}\0", body.size()));
    let streamed = body.stream(|piece| {
        hasher.update(piece);
        Ok(budget.check().map_err(|_| std::io::ErrorKind::TimedOut)?)
    });
    budget.check()?;
    Ok(streamed.ok().map(|()| hasher.digest().to_string()))
}
