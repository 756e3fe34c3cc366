//! A relay's long-lived keys, and the file that keeps them.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lockstride_proto::RelaySecret;
use rcgen::{KeyPair, PKCS_ECDSA_P256_SHA256, PublicKeyData};

use crate::crypto::sha256;
use crate::random::random;
use crate::relay_url::KeyPin;

/// What makes a relay the same relay after a restart: the TLS key that its URL pins, and the
/// secret behind its turns and seat tokens. Guests must never get them.
///
/// ```
/// use lockstride_net::RelayKeys;
///
/// let keys = RelayKeys::generate();
/// let stored = keys.to_bytes();
/// assert_eq!(RelayKeys::from_bytes(&stored)?.to_bytes(), stored);
/// # Ok::<(), lockstride_net::KeysError>(())
/// ```
#[derive(Clone)]
pub struct RelayKeys {
    tls: Arc<KeyPair>,
    secret: [u8; 32],
}

/// Why a relay's keys can't be read or kept.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum KeysError {
    /// The bytes are something else.
    #[error("these are not a relay's keys")]
    NotKeys,
    /// The bytes were cut short or changed.
    #[error("the keys are damaged")]
    Damaged,
    /// The bytes are in this format version, which is newer than the program.
    #[error("the keys are in format {0}, and this version of Lockstride reads format {VERSION}")]
    Newer(u16),
    /// The file holds bytes that can't be used. It is left as it is.
    #[error(
        "{}: {cause}; restore the file, or remove it to get new keys and a new URL", path.display()
    )]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with its bytes.
        cause: Box<KeysError>,
    },
    /// The file or its folder can't be read or written.
    #[error("can't keep the relay's keys in {}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

const FILE_NAME: &str = "relay.keys";
const MAGIC: &[u8] = b"lockstride keys\n";
const VERSION: u16 = 1;
const MAX_FILE_BYTES: u64 = 64 * 1024;

impl RelayKeys {
    /// Makes new keys, in memory only.
    pub fn generate() -> Self {
        let tls = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256);
        Self { tls: Arc::new(tls.expect("ring makes P-256 keys")), secret: random() }
    }

    /// Reads the keys in a folder. The first time, it makes the folder and the keys, for this user
    /// alone to read.
    ///
    /// # Errors
    /// If the folder can't be used, or its keys are damaged or newer than this program.
    pub fn load_or_create(folder: impl AsRef<Path>) -> Result<Self, KeysError> {
        let folder = folder.as_ref();
        let path = folder.join(FILE_NAME);
        let bytes = match read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                // Read back, in case another process has made its keys first.
                create(folder, &path, &Self::generate().to_bytes()).and_then(|()| read(&path))
            }
            result => result,
        };
        let bytes = bytes.map_err(|cause| KeysError::Io { path: path.clone(), cause })?;
        Self::from_bytes(&bytes).map_err(|cause| KeysError::File { path, cause: Box::new(cause) })
    }

    /// The keys in their stored format, for a game to keep with its own data.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes =
            [MAGIC, &VERSION.to_le_bytes(), &self.secret, self.tls.serialized_der()].concat();
        bytes.extend(sha256(&bytes));
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// If the bytes are something else, damaged, or newer than this program.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, KeysError> {
        if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            return Err(KeysError::NotKeys);
        }
        // Every version ends in this checksum, so damage is never taken for a newer version.
        let (body, _) = bytes
            .split_last_chunk()
            .filter(|(body, checksum)| sha256(body) == **checksum)
            .ok_or(KeysError::Damaged)?;
        let (version, rest) = body
            .strip_prefix(MAGIC)
            .and_then(<[u8]>::split_first_chunk)
            .ok_or(KeysError::Damaged)?;
        let version = u16::from_le_bytes(*version);
        if version > VERSION {
            return Err(KeysError::Newer(version));
        }
        let (secret, pkcs8) = rest.split_first_chunk().ok_or(KeysError::Damaged)?;
        let tls = KeyPair::from_pkcs8_der_and_sign_algo(&pkcs8.into(), &PKCS_ECDSA_P256_SHA256);
        Ok(Self { tls: Arc::new(tls.map_err(|_| KeysError::Damaged)?), secret: *secret })
    }

    /// The secret behind turns and seat tokens, for a relay on a game's own transport.
    pub fn secret(&self) -> RelaySecret {
        RelaySecret::from_bytes(self.secret)
    }

    pub(crate) fn tls(&self) -> &KeyPair {
        &self.tls
    }

    pub(crate) fn pin(&self) -> KeyPin {
        KeyPin(sha256(&self.tls.subject_public_key_info()))
    }

    /// A key for one purpose of the transport's, the same after a restart.
    pub(crate) fn derive(&self, purpose: &str) -> [u8; 32] {
        let key = ring::hmac::Key::new(ring::hmac::HMAC_SHA256, self.tls.serialized_der());
        let tag = ring::hmac::sign(&key, purpose.as_bytes());
        std::array::from_fn(|i| tag.as_ref()[i])
    }
}

impl fmt::Debug for RelayKeys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RelayKeys").finish_non_exhaustive()
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Makes the file appear whole or not at all, and leaves one that is already there.
fn create(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (mut folders, mut options) = (fs::DirBuilder::new(), File::options());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folders.mode(0o700);
        options.mode(0o600);
    }
    folders.recursive(true).create(folder)?;

    let draft = path.with_extension(format!("{:x}", u64::from_le_bytes(random())));
    let mut file = options.write(true).create_new(true).open(&draft)?;
    let published = file.write_all(bytes).and_then(|()| file.sync_all()).and_then(|()| {
        drop(file);
        match fs::hard_link(&draft, path) {
            // Some file systems have no links.
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => fs::rename(&draft, path),
            _ => Ok(()),
        }
    });
    let _ = fs::remove_file(&draft);
    // Makes the new name last through a power cut, where the system can open a folder.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    published
}
