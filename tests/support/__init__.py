"""What tests and benchmarks share: throwaway servers, fakes and sample data. It imports no test."""
