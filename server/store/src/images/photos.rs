//! The files of photos and recordings, stored by the digest of their content. Only `service/images/files.rs` decides where one
//! belongs, and when it is deleted.

use std::sync::Arc;

use anyhow::{Context, Result};
use bytes::Bytes;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{Error, ObjectStore, ObjectStoreExt};
use tacit_domain::images::Digest;

use super::bucket;

/// An object that shows whether the storage may be used at all.
const PROBE: &str = "tacit-probe";
const NO_ACCESS: &str = "the photo storage refuses access; check its key, which in S3 needs \
    s3:GetObject, s3:PutObject and s3:DeleteObject";

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Size {
    Full,
    Thumbnail,
    /// A part of a recording, which has no other sizes. No public address leads to its folder.
    Sound,
}

impl Size {
    pub fn folder(self) -> &'static str {
        match self {
            Self::Full => "photos",
            Self::Thumbnail => "thumbnails",
            Self::Sound => "recordings",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Full | Self::Thumbnail => "jpg",
            Self::Sound => "pcm",
        }
    }
}

/// A photo's place in the storage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredFile {
    pub digest: Digest,
    /// How often the same content has been removed before.
    pub generation: usize,
}

impl StoredFile {
    /// Spreads the photos over 256 folders, so that none grows too long to list.
    fn path(&self, size: Size) -> Path {
        let digest = self.digest.to_string();
        let folder = format!("{}/{}", size.folder(), &digest[..2]);
        let extension = size.extension();
        match self.generation {
            0 => format!("{folder}/{digest}.{extension}").into(),
            generation => format!("{folder}/{generation}/{digest}.{extension}").into(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Photos(Arc<dyn ObjectStore>);

impl Photos {
    pub fn in_folder(folder: &std::path::Path) -> Result<Self> {
        Ok(Self(Arc::new(
            LocalFileSystem::new_with_prefix(folder)?.with_fsync(true),
        )))
    }

    pub fn in_bucket(url: &str) -> Result<Self> {
        Ok(Self(Arc::new(bucket::open(url)?)))
    }

    pub async fn put(&self, file: &StoredFile, size: Size, jpeg: Vec<u8>) -> Result<()> {
        self.0.put(&file.path(size), jpeg.into()).await?;
        Ok(())
    }

    pub async fn delete(&self, file: &StoredFile) -> Result<()> {
        for &size in <Size as strum::VariantArray>::VARIANTS {
            self.delete_path(&file.path(size)).await?;
        }
        Ok(())
    }

    async fn delete_path(&self, path: &Path) -> Result<()> {
        match self.0.delete(path).await {
            Ok(()) | Err(Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    pub async fn has(&self, file: &StoredFile, size: Size) -> Result<bool> {
        let found = self.if_present(self.0.head(&file.path(size)).await).await?;
        Ok(found.is_some_and(|object| object.size > 0))
    }

    pub async fn get(&self, file: &StoredFile, size: Size) -> Result<Option<Bytes>> {
        match self.if_present(self.0.get(&file.path(size)).await).await? {
            Some(found) => Ok(Some(found.bytes().await?)),
            None => Ok(None),
        }
    }

    /// Tells a missing object from a failure. S3 refuses to say that one is missing to whoever may not
    /// list the bucket, so a refusal means that if another object can be read.
    async fn if_present<T>(&self, read: Result<T, Error>) -> Result<Option<T>> {
        match read {
            Ok(found) => Ok(Some(found)),
            Err(Error::NotFound { .. }) => Ok(None),
            Err(Error::PermissionDenied { .. }) => {
                if self.0.head(&PROBE.into()).await.is_err() {
                    self.write_and_read(&PROBE.into())
                        .await
                        .context(NO_ACCESS)?;
                }
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Fails unless an object can be written, read and deleted.
    pub async fn check_access(&self) -> Result<()> {
        let path = format!("{PROBE}-to-delete").into();
        self.write_and_read(&path).await?;
        self.delete_path(&path).await
    }

    async fn write_and_read(&self, path: &Path) -> Result<()> {
        self.0.put(path, PROBE.into()).await?;
        self.0.head(path).await?;
        Ok(())
    }
}
