//! What Tacit says, and what can be done next, when writes fail halfway.
