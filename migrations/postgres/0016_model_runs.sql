-- This migration is empty so far.
SELECT 1;
