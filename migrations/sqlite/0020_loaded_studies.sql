-- A study that was loaded from a report was marked as purged. It was still a draft, which no purge takes.
UPDATE studies SET state = 'loaded', is_purged = FALSE WHERE is_purged AND state = 'draft';
