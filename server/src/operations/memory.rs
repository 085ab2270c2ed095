//! Has the allocator give freed memory back sooner, which takes a tenth off a large server's peak.

use libmimalloc_sys::{mi_option_set_default, mi_option_t};

/// `mi_option_purge_delay`, for which the bindings have no name.
const PURGE_DELAY: mi_option_t = 15;
const MILLISECONDS: u8 = 25;

/// It must be called before there are other threads.
#[expect(unsafe_code, reason = "mimalloc has no safe way to set an option")]
pub fn give_back_promptly() {
    // SAFETY: this writes one entry of a static table, which no other thread is reading yet.
    unsafe { mi_option_set_default(PURGE_DELAY, MILLISECONDS.into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[expect(unsafe_code, reason = "mimalloc has no safe way to read an option")]
    fn the_option_is_still_the_one_whose_default_is_a_second() {
        // SAFETY: no test sets an option.
        assert_eq!(unsafe { libmimalloc_sys::mi_option_get(PURGE_DELAY) }, 1000);
    }
}
