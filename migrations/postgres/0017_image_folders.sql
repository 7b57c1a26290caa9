-- The folder that an image's file was in, within what was imported. A name leaves it out unless two
-- files share the name. It is null if the image came from no file, or before this was kept.
ALTER TABLE images ADD COLUMN folder TEXT;
