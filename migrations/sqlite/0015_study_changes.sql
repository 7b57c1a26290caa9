-- What a report says of the entry's change, as a JSON list. It is null for an entry from before
-- this migration about a study that had captions, whose sentence is all that is known.
ALTER TABLE changes ADD COLUMN amendments TEXT;

UPDATE changes SET amendments = '[]'
WHERE study IS NULL OR study NOT IN (
    SELECT slug FROM studies t
    WHERE EXISTS (SELECT 1 FROM submissions WHERE study_id = t.id AND finished_at IS NOT NULL AND batch_id IS NOT NULL)
       OR EXISTS (SELECT 1 FROM authors WHERE study_id = t.id AND kind <> 'participant')
       OR EXISTS (SELECT 1 FROM changes WHERE study = t.slug AND made_at >= t.created_at AND action LIKE 'Imported % caption%')
       OR EXISTS (SELECT 1 FROM changes WHERE study = t.slug AND made_at >= t.created_at AND action = 'Loaded a report')
);
