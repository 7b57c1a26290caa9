//! Stored files: removing them while others are stored, bringing lost ones back, and S3's ways.
