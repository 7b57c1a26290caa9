ALTER TABLE studies ADD COLUMN screen_out_url TEXT;

-- A worker's submissions with the same number lead to each other.
ALTER TABLE submissions ADD COLUMN access_group BIGINT NOT NULL DEFAULT 1;

-- Why finished work earns nothing unless a researcher says so.
ALTER TABLE submissions ADD COLUMN pay_hold TEXT;
-- Work that has been accepted, approved or put in a payment was decided on.
UPDATE submissions SET pay_hold = 'mostly_reported'
WHERE awaits_acceptance AND reported_photos > captions AND approval_asked_at IS NULL
    AND COALESCE(prolific_status, '') NOT IN ('approved', 'partially_approved')
    AND id NOT IN (SELECT l.submission_id FROM payment_lines l JOIN payments p ON p.id = l.payment_id
        WHERE p.state <> 'cancelled');
