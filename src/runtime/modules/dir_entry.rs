//! [`DirEntry`]: what `os.scandir` gives. It is only a path; `fix` asks the tools for the rest.

use super::os::split;
use crate::runtime::prelude::*;

pub static DIR_ENTRY: Type = Type {
    constructor: Some(native!("DirEntry" => (|path: &Str| DirEntry(path.clone()))(path, /))),
    getters: natives! {
        "name" => (DirEntry::name)(self),
        "path" => (|entry: &DirEntry| entry.0.clone())(self),
    },
    ..Type::named("posix.DirEntry")
};

struct DirEntry(Str);

impl DirEntry {
    fn name(&self) -> Value {
        split(&self.0).1.into()
    }
}

impl Instance for DirEntry {
    const NAME: &'static str = "posix.DirEntry";
}

impl Object for DirEntry {
    fn class(&self) -> &'static Type {
        &DIR_ENTRY
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        out.push("<DirEntry ");
        out.value(&self.name())?;
        out.push(">");
        Ok(())
    }

    fn path_text(&self) -> Option<Str> {
        Some(self.0.clone())
    }
}
