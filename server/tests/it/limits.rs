//! Files and replies that are made to exhaust a server. Each must be refused by a process that has
//! little memory and processor time.
