//! Nothing that is meant for this machine goes to a proxy.
