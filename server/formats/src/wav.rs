//! Sound as a WAV file, which every player and every transcriber reads.

use std::io::{self, Cursor};

use hound::{SampleFormat, WavSpec, WavWriter};
use tacit_domain::speech::SAMPLES_PER_SECOND;

pub fn write(samples: &[i16]) -> io::Result<Vec<u8>> {
    let spec = WavSpec {
        channels: 1,
        sample_rate: SAMPLES_PER_SECOND.try_into().map_err(io::Error::other)?,
        bits_per_sample: 16,
        sample_format: SampleFormat::Int,
    };
    let mut file = Cursor::new(Vec::with_capacity(2 * samples.len()));
    let mut writer = WavWriter::new(&mut file, spec).map_err(io::Error::other)?;
    let mut block = writer.get_i16_writer(samples.len().try_into().map_err(io::Error::other)?);
    for &sample in samples {
        block.write_sample(sample);
    }
    block
        .flush()
        .and_then(|()| writer.finalize())
        .map_err(io::Error::other)?;
    Ok(file.into_inner())
}
