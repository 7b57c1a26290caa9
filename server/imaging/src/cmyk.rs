//! JPEGs that were made for print. The `image` crate ignores their colour profile, and takes all of
//! them for Adobe's, which store the inks inverted.

use image::RgbImage;
use moxcms::{ColorProfile, Layout, TransformOptions};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::jpeg;

/// Returns the image in sRGB, or `None` for a JPEG that is not in CMYK.
pub fn decode(file: &[u8]) -> Result<Option<RgbImage>, DecodeErrors> {
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::CMYK);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
    decoder.decode_headers()?;
    let is_cmyk = matches!(
        decoder.input_colorspace(),
        Some(ColorSpace::CMYK | ColorSpace::YCCK)
    );
    let Some(info) = decoder
        .info()
        .filter(|info| is_cmyk && info.components == 4)
    else {
        return Ok(None);
    };
    let mut inks = decoder.decode()?;
    if jpeg::has_adobe_marker(file) {
        for ink in &mut inks {
            *ink = 255 - *ink;
        }
    }
    let rgb = decoder
        .icc_profile()
        .and_then(|profile| to_rgb_by_profile(&inks, &profile));
    let rgb = rgb.unwrap_or_else(|| to_rgb_without_profile(&inks));
    Ok(RgbImage::from_raw(
        info.width.into(),
        info.height.into(),
        rgb,
    ))
}

/// Converts inks to sRGB by their colour profile. Returns `None` if the profile cannot be used.
fn to_rgb_by_profile(inks: &[u8], profile: &[u8]) -> Option<Vec<u8>> {
    let profile = ColorProfile::new_from_slice(profile).ok()?;
    // This library calls any four channels RGBA.
    let transform = profile
        .create_transform_8bit(
            Layout::Rgba,
            &ColorProfile::new_srgb(),
            Layout::Rgb,
            TransformOptions::default(),
        )
        .ok()?;
    let mut rgb = vec![0; inks.len() / 4 * 3];
    transform.transform(inks, &mut rgb).ok().map(|()| rgb)
}

/// Converts inks to RGB as if each ink absorbed exactly one colour.
fn to_rgb_without_profile(inks: &[u8]) -> Vec<u8> {
    let pixel = |&[cyan, magenta, yellow, black]: &[u8; 4]| {
        [cyan, magenta, yellow].map(|ink| {
            let light = u16::from(255 - ink) * u16::from(255 - black) / 255;
            u8::try_from(light).unwrap_or(u8::MAX)
        })
    };
    inks.as_chunks().0.iter().flat_map(pixel).collect()
}
