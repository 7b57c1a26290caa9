//! A stand-in for S3, which can keep requests waiting and can lack what some providers lack.
