//! Turns a file as people really save it into the photo that workers see.
//!
//! Every photo is decoded and encoded afresh, so that nothing but its pixels and its colour profile
//! can reach a worker: no location, no camera, no embedded preview.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{
    DynamicImage, ImageDecoder, ImageEncoder, ImageError, ImageFormat, ImageReader, RgbImage,
};

use super::{cmyk, jpeg};

/// This is above the 108 megapixels of large phone cameras.
pub const MAX_PIXELS: u64 = 120_000_000;
/// A JPEG can be no longer. Scaling takes memory in proportion to the longer side.
const MAX_ORIGINAL_SIDE: u32 = 65_535;
/// The room for the most pixels, at eight bits for each of four channels.
const MAX_DECODED_BYTES: u64 = 4 * MAX_PIXELS;
/// No side of a photo that workers are sent is longer than this.
pub const MAX_SIDE: u32 = 1600;
const THUMBNAIL_SIDE: u32 = 320;
const QUALITY: u8 = 88;
const HOW_TO_CONVERT: &str =
    "Convert it to JPEG first, for example with ImageMagick: magick mogrify -format jpg FILE...";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is not a JPEG, PNG, WebP, GIF, TIFF or BMP image")]
    UnknownFormat,
    #[error("it is in the {0} format, which Tacit cannot read. {HOW_TO_CONVERT}")]
    NeedsConverting(&'static str),
    #[error("it has {0} × {1} pixels, and the limit is {limit} million", limit = MAX_PIXELS / 1_000_000)]
    TooManyPixels(u32, u32),
    #[error("it has {0} × {1} pixels, and the limit for one side is 65,535")]
    TooLong(u32, u32),
    #[error("its pixels take more than the limit of {limit} MB; save it with 8 bits for each colour", limit = MAX_DECODED_BYTES / 1_000_000)]
    TooDeep,
    #[error("it is cut off")]
    CutOff,
    #[error("it is damaged ({0})")]
    Damaged(ImageError),
    #[error("it is of a kind that Tacit cannot read ({0}). {HOW_TO_CONVERT}")]
    Unsupported(ImageError),
    #[error("it is damaged ({0})")]
    DamagedCmyk(#[from] zune_jpeg::errors::DecodeErrors),
}

impl From<ImageError> for Error {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Unsupported(_) => Self::Unsupported(error),
            _ => Self::Damaged(error),
        }
    }
}

/// An upright JPEG without metadata, and a small copy of it.
pub struct Prepared {
    pub jpeg: Vec<u8>,
    pub thumbnail: Vec<u8>,
    pub width: u32,
    pub height: u32,
}

/// Makes the photo and its thumbnail from an image file. The format is taken from the content,
/// whatever the file is called.
pub fn prepare(file: &[u8]) -> Result<Prepared, Error> {
    let format = format_of(file)?;
    let mut decoder = ImageReader::with_format(Cursor::new(file), format).into_decoder()?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(Error::TooManyPixels(width, height));
    }
    if width.max(height) > MAX_ORIGINAL_SIDE {
        return Err(Error::TooLong(width, height));
    }
    if decoder.total_bytes() > MAX_DECODED_BYTES {
        return Err(Error::TooDeep);
    }
    if format == ImageFormat::Jpeg && !jpeg::is_whole(file) {
        return Err(Error::CutOff);
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    // A grey or CMYK profile would not fit the RGB pixels that are written.
    let is_rgb = |profile: &Vec<u8>| profile.get(16..20) == Some(b"RGB ");
    let profile = decoder.icc_profile().ok().flatten().filter(is_rgb);

    let from_inks = if format == ImageFormat::Jpeg {
        cmyk::decode(file)?
    } else {
        None
    };
    let mut photo = DynamicImage::from(match from_inks {
        Some(pixels) => pixels,
        None => on_white(DynamicImage::from_decoder(decoder)?),
    });
    if width.max(height) > MAX_SIDE {
        photo = photo.resize(MAX_SIDE, MAX_SIDE, FilterType::CatmullRom);
    }
    photo.apply_orientation(orientation);
    let side = THUMBNAIL_SIDE.min(photo.width().max(photo.height()));
    Ok(Prepared {
        jpeg: encode(&photo, profile.clone())?,
        thumbnail: encode(&photo.thumbnail(side, side), profile)?,
        width: photo.width(),
        height: photo.height(),
    })
}

/// Reads the size that the image has when it stands upright, without decoding it.
pub fn upright_size(file: &[u8]) -> Result<(u32, u32), Error> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let mut decoder =
        ImageReader::with_format(Cursor::new(file), format_of(file)?).into_decoder()?;
    let (width, height) = decoder.dimensions();
    Ok(match decoder.orientation() {
        Ok(Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH) => (height, width),
        _ => (width, height),
    })
}

fn format_of(file: &[u8]) -> Result<ImageFormat, Error> {
    // HEIC and AVIF share a container, which names its content here.
    match file
        .get(4..12)
        .and_then(|start| start.strip_prefix(b"ftyp"))
    {
        Some(b"avif" | b"avis") => Err(Error::NeedsConverting("AVIF")),
        Some(b"heic" | b"heix" | b"hevc" | b"mif1" | b"msf1") => {
            Err(Error::NeedsConverting("HEIC"))
        }
        _ => image::guess_format(file)
            .ok()
            .filter(ImageFormat::reading_enabled)
            .ok_or(Error::UnknownFormat),
    }
}

/// Lays the image on a white background, because JPEG has no transparency.
fn on_white(image: DynamicImage) -> RgbImage {
    if !image.color().has_alpha() {
        return image.into_rgb8();
    }
    let image = image.into_rgba8();
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0;
        let blend = |channel: u8| {
            let ink = u16::from(255 - channel) * u16::from(alpha) / 255;
            255 - u8::try_from(ink).unwrap_or(u8::MAX)
        };
        [blend(red), blend(green), blend(blue)].into()
    })
}

/// Encodes the image as a JPEG, with this colour profile.
fn encode(image: &DynamicImage, profile: Option<Vec<u8>>) -> Result<Vec<u8>, ImageError> {
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, QUALITY);
    if let Some(profile) = profile {
        encoder
            .set_icc_profile(profile)
            .map_err(ImageError::Unsupported)?;
    }
    image.write_with_encoder(encoder)?;
    Ok(jpeg)
}

#[cfg(test)]
mod tests {
    use image::{GrayImage, RgbaImage};

    use super::*;

    fn saved(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
        let mut file = Cursor::new(Vec::new());
        image.into().write_to(&mut file, format).unwrap();
        file.into_inner()
    }

    fn first_pixel(prepared: &Prepared) -> [u8; 3] {
        image::load_from_memory(&prepared.jpeg)
            .unwrap()
            .into_rgb8()
            .get_pixel(0, 0)
            .0
    }

    #[test]
    fn a_camera_photo_is_turned_upright_scaled_and_stripped() {
        // A TIFF block that says "rotate by 90°", and then something private.
        let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0GPS 51.5N";
        let mut file = Vec::new();
        let mut encoder = JpegEncoder::new(&mut file);
        encoder.set_exif_metadata(exif.to_vec()).unwrap();
        DynamicImage::new_rgb8(3200, 1600)
            .write_with_encoder(encoder)
            .unwrap();

        let prepared = prepare(&file).unwrap();
        assert_eq!((prepared.width, prepared.height), (800, 1600));
        assert_eq!(upright_size(&file).unwrap(), (1600, 3200));
        let holds_location = |bytes: &[u8]| bytes.windows(9).any(|part| part == b"GPS 51.5N");
        assert!(holds_location(&file));
        assert!(!holds_location(&prepared.jpeg) && !holds_location(&prepared.thumbnail));
    }

    #[test]
    fn a_tiff_with_a_palette_is_not_called_damaged() {
        let mut file = saved(GrayImage::new(8, 8), ImageFormat::Tiff);
        // This is the tag that says how to read a pixel, and 3 is its value for a palette.
        let tag = file
            .windows(8)
            .position(|entry| entry == [6, 1, 3, 0, 1, 0, 0, 0])
            .unwrap();
        file[tag + 8] = 3;
        assert!(
            prepare(&file)
                .err()
                .unwrap()
                .to_string()
                .contains("Convert it to JPEG")
        );
    }

    #[test]
    fn grey_and_transparent_images_keep_their_look() {
        let grey = saved(GrayImage::from_pixel(8, 8, [128].into()), ImageFormat::Jpeg);
        assert_eq!(first_pixel(&prepare(&grey).unwrap()), [128; 3]);
        for format in [ImageFormat::Png, ImageFormat::WebP] {
            let clear = saved(RgbaImage::new(8, 8), format);
            assert_eq!(first_pixel(&prepare(&clear).unwrap()), [255; 3]);
        }
    }

    #[test]
    fn gif_tiff_and_bmp_are_read_and_the_rest_come_with_advice() {
        for format in [ImageFormat::Gif, ImageFormat::Tiff, ImageFormat::Bmp] {
            let file = saved(
                RgbaImage::from_pixel(8, 8, [128, 128, 128, 255].into()),
                format,
            );
            assert_eq!(
                first_pixel(&prepare(&file).unwrap()),
                [128; 3],
                "{format:?}"
            );
        }
        for start in [b"\0\0\0\x18ftypheic", b"\0\0\0\x1cftypavif"] {
            assert!(
                prepare(start)
                    .err()
                    .unwrap()
                    .to_string()
                    .contains("Convert it to JPEG")
            );
        }
    }

    /// `tests/cmyk/README.md` says how the files were made, and where the colours come from.
    #[test]
    fn a_jpeg_for_print_keeps_its_colours() {
        let files: [(&[u8], [u8; 3]); 4] = [
            (include_bytes!("../tests/cmyk/adobe.jpg"), [200, 60, 40]),
            (include_bytes!("../tests/cmyk/ycck.jpg"), [200, 60, 40]),
            (include_bytes!("../tests/cmyk/not-adobe.jpg"), [200, 60, 40]),
            (include_bytes!("../tests/cmyk/profile.jpg"), [227, 114, 77]),
        ];
        for (file, expected) in files {
            let found = first_pixel(&prepare(file).unwrap());
            assert!(
                (0..3).all(|channel| found[channel].abs_diff(expected[channel]) <= 4),
                "{found:?} is not {expected:?}"
            );
        }
    }

    #[test]
    fn bad_files_are_refused_for_their_own_reason() {
        let noise = RgbImage::from_fn(64, 64, |x, y| [(x * y).to_le_bytes()[0]; 3].into());
        let mut jpeg = saved(noise, ImageFormat::Jpeg);
        assert!(matches!(prepare(b"plain text"), Err(Error::UnknownFormat)));
        assert!(matches!(
            prepare(&jpeg[..jpeg.len() - 200]),
            Err(Error::CutOff)
        ));

        let frame = jpeg
            .windows(2)
            .position(|pair| pair == [0xFF, 0xC0])
            .unwrap();
        jpeg[frame + 5..frame + 9].copy_from_slice(&[0x3F, 0xFF, 0x3F, 0xFF]);
        assert!(matches!(
            prepare(&jpeg),
            Err(Error::TooManyPixels(16_383, 16_383))
        ));
    }
}
