//! Random bytes that are fit for secrets.

/// From the operating system's generator.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn random<const N: usize>() -> [u8; N] {
    use ring::rand::{SecureRandom, SystemRandom};

    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).expect("the operating system gives random numbers");
    bytes
}

/// From the browser's generator, which pages without TLS and workers have too.
#[cfg(target_family = "wasm")]
pub(crate) fn random<const N: usize>() -> [u8; N] {
    use wasm_bindgen::prelude::wasm_bindgen;

    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
        fn get_random_values(bytes: &mut [u8]);
    }

    let mut bytes = [0; N];
    get_random_values(&mut bytes);
    bytes
}
