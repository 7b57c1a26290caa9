//! The versions of a study, by which a large change appears all at once.
//!
//! Readers see the current version. A job prepares the next one in many short transactions, and
//! one small commit then makes it current. Meanwhile whatever else changes hits writes to both.

/// The versions of a study in which a row exists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lifetime {
    pub since: i64,
    /// The first version that no longer has the row.
    pub until: Option<i64>,
}

impl Lifetime {
    pub fn includes(self, version: i64) -> bool {
        self.since <= version && self.until.is_none_or(|until| version < until)
    }
}

/// Something as it is in the current version and in the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Versioned<T> {
    pub current: T,
    pub next: T,
}

impl<T> Versioned<T> {
    pub fn same(value: T) -> Self
    where
        T: Clone,
    {
        Self {
            current: value.clone(),
            next: value,
        }
    }

    pub fn as_ref(&self) -> Versioned<&T> {
        Versioned {
            current: &self.current,
            next: &self.next,
        }
    }

    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Versioned<U> {
        Versioned {
            current: convert(self.current),
            next: convert(self.next),
        }
    }

    pub fn zip<U>(self, other: Versioned<U>) -> Versioned<(T, U)> {
        Versioned {
            current: (self.current, other.current),
            next: (self.next, other.next),
        }
    }

    /// Gives the current value and then the next.
    pub fn both(&self) -> [&T; 2] {
        [&self.current, &self.next]
    }

    pub fn both_mut(&mut self) -> [&mut T; 2] {
        [&mut self.current, &mut self.next]
    }
}

impl<T: PartialEq> Versioned<T> {
    /// Tells whether going from these values to `after` changes only the next of two equal ones. Their
    /// shared row can then stay for the current version.
    pub fn changes_only_next(&self, after: &Self) -> bool {
        self.current == self.next && self.current == after.current && self.next != after.next
    }
}

/// The numbers of a study's versions. They are equal while no next version is being prepared.
pub type Versions = Versioned<i64>;

impl Versions {
    /// Finds the value that each version has among the stored rows of one thing.
    pub fn pick<T: Clone>(self, rows: &[(Lifetime, T)]) -> Versioned<Option<T>> {
        self.map(|version| {
            let row = rows.iter().find(|(lifetime, _)| lifetime.includes(version));
            row.map(|(_, value)| value.clone())
        })
    }

    /// Gives the rows that store these values: one for both versions if they agree.
    pub fn rows<T: PartialEq>(self, values: &Versioned<Option<T>>) -> Vec<(Lifetime, &T)> {
        let mut rows = Vec::new();
        let is_shared = values.current == values.next;
        if let Some(current) = &values.current {
            let until = (!is_shared).then_some(self.next);
            rows.push((
                Lifetime {
                    since: self.current,
                    until,
                },
                current,
            ));
        }
        if let Some(next) = values.next.as_ref().filter(|_| !is_shared) {
            rows.push((
                Lifetime {
                    since: self.next,
                    until: None,
                },
                next,
            ));
        }
        rows
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    #[test]
    fn each_version_reads_back_the_value_that_was_stored_for_it() {
        let versions = Versions {
            current: 4,
            next: 5,
        };
        let choices = [None, Some('a'), Some('b')];
        for (current, next) in iproduct!(choices, choices) {
            let values = Versioned { current, next };
            let rows: Vec<_> = versions
                .rows(&values)
                .into_iter()
                .map(|(lifetime, &value)| (lifetime, value))
                .collect();
            assert_eq!(versions.pick(&rows), values);
            assert_eq!(
                Versions::same(6).pick(&rows).current,
                next,
                "later versions keep it"
            );
            assert!(
                current != next || rows.len() <= 1,
                "equal values share a row"
            );
        }
    }
}
