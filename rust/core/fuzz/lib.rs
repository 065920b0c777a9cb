//! What the fuzz targets share.

/// `bytes` with the checksum that a packet ends in, which a fuzzer would hardly ever guess.
pub fn sealed(bytes: &[u8]) -> Vec<u8> {
    let checksum = crc::Crc::<u16>::new(&crc::CRC_16_IBM_3740).checksum(bytes);
    [bytes, &checksum.to_be_bytes()].concat()
}
