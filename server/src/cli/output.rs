//! A file or a folder that is moved into place at the end, so that a failure leaves an earlier one as it was.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tacit_formats::bundle::Bundle;
use tempfile::{NamedTempFile, TempDir};

pub(super) enum Output {
    Temporary(NamedTempFile, PathBuf),
    /// The path is a pipe, a link or the like, which must not be replaced by a file.
    Direct(File),
}

impl Output {
    /// Makes the file. As for any new file, the umask decides who may read it.
    pub fn create(path: &Path) -> Result<Self> {
        Self::with_mode(path, 0o666)
    }

    pub fn private(path: &Path) -> Result<Self> {
        // What a link leads to is replaced, so that it too is whole and private.
        Self::with_mode(path.canonicalize().as_deref().unwrap_or(path), 0o600)
    }

    #[cfg_attr(not(unix), allow(unused_mut, unused_variables))]
    fn with_mode(path: &Path, mode: u32) -> Result<Self> {
        if path
            .symlink_metadata()
            .is_ok_and(|existing| !existing.is_file())
        {
            return Ok(Self::Direct(File::create(path)?));
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
        Ok(Self::Temporary(
            builder.tempfile_in(beside(path)).map_err(unnamed)?,
            path.into(),
        ))
    }

    /// Refuses to replace one of the `sources` that it is made from.
    pub fn made_from<'a>(
        sources: impl IntoIterator<Item = &'a PathBuf>,
        path: &Path,
    ) -> Result<Self> {
        let create = || {
            if let Ok(target) = path.canonicalize() {
                let is_source = sources
                    .into_iter()
                    .any(|source| source.canonicalize().is_ok_and(|source| source == target));
                ensure!(!is_source, "it is one of the files to read");
            }
            Self::create(path)
        };
        create().with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn as_file(&mut self) -> &mut File {
        match self {
            Self::Temporary(file, _) => file.as_file_mut(),
            Self::Direct(file) => file,
        }
    }

    pub fn finish(self) -> Result<()> {
        if let Self::Temporary(file, path) = self {
            file.persist(path)?;
        }
        Ok(())
    }
}

pub(super) struct OutputFolder {
    temporary: TempDir,
    path: PathBuf,
}

impl OutputFolder {
    /// Refuses a folder that has anything in it.
    pub fn create(path: &Path) -> Result<Self> {
        ensure!(
            !path.exists() || path.read_dir()?.next().is_none(),
            "the folder is not empty"
        );
        Ok(Self {
            temporary: tempfile::tempdir_in(beside(path)).map_err(unnamed)?,
            path: path.into(),
        })
    }

    pub fn bundle(&self) -> Bundle<Box<dyn io::Write + Send>> {
        Bundle::folder(self.temporary.path().into())
    }

    pub fn finish(self) -> Result<()> {
        Ok(std::fs::rename(self.temporary.path(), self.path)?)
    }
}

pub(super) fn beside(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}

/// Describes an error by its kind alone, since its message would name a temporary file.
#[expect(clippy::needless_pass_by_value, reason = "it is for `map_err`")]
pub(super) fn unnamed(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::NotFound => io::Error::other("its folder does not exist"),
        kind => kind.into(),
    }
}
