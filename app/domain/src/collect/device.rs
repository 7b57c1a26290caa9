//! The kind of device a worker used. The user agent itself is never stored.

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum Device {
    Phone,
    Tablet,
    Computer,
}

impl Device {
    /// Guesses the kind of device. An iPad that asks for desktop sites sends a Mac's user agent,
    /// and passes for a computer.
    pub fn from_user_agent(agent: &str) -> Self {
        if agent.contains("iPad") || agent.contains("Tablet") {
            Self::Tablet
        } else if agent.contains("Mobi") {
            Self::Phone
        } else if agent.contains("Android") {
            // Android phones add "Mobile"; tablets do not.
            Self::Tablet
        } else {
            Self::Computer
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_common_browsers_apart() {
        for (agent, device) in [
            (
                "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1) Mobile/15E148 Safari/604.1",
                Device::Phone,
            ),
            (
                "Mozilla/5.0 (Linux; Android 10; K) Chrome/140.0 Mobile Safari/537.36",
                Device::Phone,
            ),
            (
                "Mozilla/5.0 (Linux; Android 10; K) Chrome/140.0 Safari/537.36",
                Device::Tablet,
            ),
            (
                "Mozilla/5.0 (iPad; CPU OS 17_7) Mobile/15E148 Safari/604.1",
                Device::Tablet,
            ),
            (
                "Mozilla/5.0 (Windows NT 10.0; Win64; x64) Firefox/140.0",
                Device::Computer,
            ),
        ] {
            assert_eq!(Device::from_user_agent(agent), device, "{agent}");
        }
    }
}
