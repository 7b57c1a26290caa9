-- The size of the imported file, upright. It is null where an earlier release may have scaled the
-- photo down without recording it.
ALTER TABLE images ADD COLUMN original_width BIGINT;
ALTER TABLE images ADD COLUMN original_height BIGINT;
UPDATE images SET original_width = width, original_height = height WHERE width < 1600 AND height < 1600;
