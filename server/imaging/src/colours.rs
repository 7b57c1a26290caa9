//! A photo's colours and layout in a few numbers, by which similar ones are found.

const SIDE: u32 = 6;

/// Returns the red, green and blue of each cell of a grid over a photo that Tacit has stored.
pub fn colours(jpeg: &[u8]) -> Result<Vec<u8>, image::ImageError> {
    let photo = image::load_from_memory_with_format(jpeg, image::ImageFormat::Jpeg)?;
    Ok(image::imageops::thumbnail(&photo.into_rgb8(), SIDE, SIDE).into_raw())
}
