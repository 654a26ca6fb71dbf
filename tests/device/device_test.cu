// Built twice: by nvcc for a GPU, and as plain C++ over the simulated grid under the sanitizers.
#include <cstdlib>
#include <tare/core.hpp>
#include <tare/core/device.hpp>

#include "tests/core/assign_properties.hpp"

namespace tare::core::testing {
namespace {

using device::check;
using Triple = Vec<float, 3>;

cudaStream_t stream() {
  static cudaStream_t created = [] {
    cudaStream_t result = nullptr;
    check(cudaStreamCreateWithFlags(&result, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
    return result;
  }();
  return created;
}

template <class T>
std::vector<T> download(const T* data, Index count) {
  std::vector<T> host(count);
  check(cudaMemcpyAsync(host.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost, stream()),
        "cudaMemcpyAsync");
  check(cudaStreamSynchronize(stream()), "cudaStreamSynchronize");
  return host;
}

struct OnDevice {
  static constexpr Index misalignments = 16;
  static constexpr unsigned rounds = 200;

  static void with(Bytes& buffer, const std::function<void(unsigned char*)>& work) {
    device::Array<unsigned char, 1> array(discard, {buffer.size()}, stream());
    check(cudaMemcpyAsync(array.data(), buffer.data(), buffer.size(), cudaMemcpyHostToDevice,
                          stream()),
          "cudaMemcpyAsync");
    work(array.data());
    buffer = download(array.data(), array.size());
  }
  template <class Target, class T>
  static void fill(const Target& view, const T& value) {
    device::fill(view, value, stream());
  }
  template <class Target, class Source>
  static void assign(const Target& target, const Source& source) {
    device::assign(target, source, stream());
  }
};

class Device : public ::testing::Test {
 protected:
  void SetUp() override {
    int count = 0;
    const cudaError_t code = cudaGetDeviceCount(&count);
    if (code == cudaSuccess) return;
    ASSERT_EQ(std::getenv("TARE_REQUIRE_GPU"), nullptr) << cudaGetErrorString(code);
    GTEST_SKIP() << cudaGetErrorString(code);
  }
  void TearDown() override {
    if (!IsSkipped() && !HasFatalFailure()) check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  }
};

template <std::size_t... Less>
void check_fill_of_whole_words(std::index_sequence<Less...>) {
  (check_fill_at_every_misalignment<OnDevice, Blob<4 * (Less + 1), 4>>(), ...);
}

TEST_F(Device, FillsElementsOf1To64BytesAtEveryMisalignment) {
  check_fill_of_every_size<OnDevice>(std::make_index_sequence<64>{});
  check_fill_of_whole_words(std::make_index_sequence<16>{});
}

TEST_F(Device, FillsElementsTooLargeToTravelWithTheLaunch) {
  check_fill_at_every_misalignment<OnDevice, Blob<257>>();
  check_fill_at_every_misalignment<OnDevice, Blob<5000, 8>>();
}

TEST_F(Device, FillsAnyStrides) { check_strided_fills<OnDevice>(); }

TEST_F(Device, BroadcastsEvenWhenViewsOverlap) { check_broadcasts<OnDevice>(); }

TEST_F(Device, BroadcastsRowsOf1To64BytesAtEveryMisalignment) {
  Dice dice(1);
  for (Index length = 1; length <= 64; ++length) {
    for (Index shift = 64; shift != 80; ++shift) {
      const Index rows = dice.between(2, 300);
      Bytes buffer = dice.bytes(shift + rows * length + 16);
      Bytes expected = buffer;
      for (Index k = 0; k != rows * length; ++k) expected[shift + k] = buffer[k % length];
      OnDevice::with(buffer, [&](unsigned char* data) {
        OnDevice::assign(wrap(data + shift, Extents{rows, length}), wrap(data, Extents{length}));
      });
      ASSERT_EQ(buffer, expected) << length << " at " << shift;
    }
  }
}

/// Rows of every short length, at random alignments and with random gaps.
template <class T>
void check_rows() {
  constexpr Index size = sizeof(T);
  Dice dice(size);
  for (Index length = 1; length <= 40; ++length) {
    const Extents extents{dice.between(1, 3), dice.between(2, 40), length};
    const Index pitch = length + dice.between(1, 9);
    const Strides<3> strides{pitch * extents[1] + dice.between(0, 3), pitch, 1};
    const Index start = dice.between(0, 31) * Index{alignof(T)};
    const Index source = (start + extents[0] * strides[0] * size + 64) / 4 * 4;
    // A fill, and then copies of a value for each row, of one row, and of a whole array.
    for (const Strides<3> from :
         std::vector<Strides<3>>{{0, 0, 0}, {3, 1, 0}, {0, 0, 1}, strides}) {
      Bytes buffer = dice.bytes(2 * source + 100 * size);
      Bytes expected = buffer;
      for (const auto& at : all_indices(extents)) {
        const auto offset = [&](const Strides<3>& by) {
          return size * Mapping<3, LayoutStride>{extents, by}(at);
        };
        std::memcpy(&expected[start + offset(strides)], &buffer[source + offset(from)], size);
      }
      T value;
      std::memcpy(&value, &buffer[source], size);
      OnDevice::with(buffer, [&](unsigned char* data) {
        const auto target = wrap(reinterpret_cast<T*>(data + start), extents, strides);
        if (from == Strides<3>{}) return OnDevice::fill(target, value);
        OnDevice::assign(target, wrap(reinterpret_cast<const T*>(data + source), extents, from));
      });
      ASSERT_EQ(buffer, expected) << length << " of " << size << " bytes, from " << from[0];
    }
  }
}

TEST_F(Device, WritesRowsOfAnyLengthAndLeavesTheirGaps) {
  check_rows<Blob<1>>();
  check_rows<Blob<7>>();
  check_rows<Blob<4, 4>>();
  check_rows<Blob<12, 4>>();
  check_rows<Blob<16, 4>>();
}

TEST_F(Device, EveryLaunchShapeWritesTheSameBytes) {
  device::Array<Triple, 1> array({20'011}, stream());
  float mark = 0;
  for (const unsigned threads : {32U, 96U, 100U, 256U, 1024U}) {
    for (const unsigned vectors : {1U, 3U, 64U}) {
      const Triple value{++mark, 2, 3};
      device::fill(array.view(), value, stream(), {threads, vectors});
      ASSERT_EQ(download(array.data(), array.size()), std::vector<Triple>(array.size(), value));
    }
  }
  EXPECT_THROW(device::fill(array.view(), {1, 2, 3}, stream(), {8, 1}), ShapeError);
}

TEST_F(Device, FillsManyArraysOfAnySizesAndAlignments) {
  using Element = Blob<7>;
  Dice dice(2);
  for (const int arrays : {0, 1, 15, 32, 33, 70}) {
    const auto value = random_value<Element>(dice);
    std::vector<std::pair<Index, Index>> places;
    Bytes expected(1, 0xcd);
    for (int k = 0; k != arrays; ++k) {
      places.emplace_back(expected.size(), k % 5 == 1 ? 0 : dice.between(1, 9000));
      for (Index i = 0; i != places.back().second * 7; ++i) expected.push_back(value.bytes[i % 7]);
      expected.push_back(0xcd);
    }
    Bytes buffer(expected.size(), 0xcd);
    OnDevice::with(buffer, [&](unsigned char* data) {
      std::vector<View<Element, 1>> views;
      views.reserve(places.size());
      for (const auto& [first, count] : places) {
        views.push_back(wrap(reinterpret_cast<Element*>(data + first), Extents{count}));
      }
      device::fill_many(views, value, stream());
    });
    ASSERT_EQ(buffer, expected) << arrays << " arrays";
  }
}

TEST_F(Device, ZeroesArraysOfDifferentTypes) {
  Bytes buffer(100, 1);
  OnDevice::with(buffer, [](unsigned char* data) {
    device::zero_many(stream(), wrap(reinterpret_cast<Triple*>(data), Extents{2, 3}),
                      wrap(data + 73, Extents{26}));
  });
  Bytes expected(100, 0);
  expected[72] = expected[99] = 1;
  EXPECT_EQ(buffer, expected);
}

TEST_F(Device, ResizeKeepsCapacityAndContents) {
  device::Array<int, 2> array({2, 2}, stream());
  device::fill(array.view(), 7, stream());
  array.resize({2, 3});
  EXPECT_EQ(download(array.data(), 6), (std::vector<int>{7, 7, 0, 7, 7, 0}));
  array.reserve(64);
  const int* data = array.data();
  array.resize({1, 3});
  array.resize({2, 3});
  EXPECT_EQ(download(array.data(), 6), (std::vector<int>{7, 7, 0, 0, 0, 0}));
  array.resize(discard, {8, 8});
  EXPECT_EQ(array.data(), data);
}

/// Adds (1, 2, 3) to each vector of the middle row, from the last to the first.
__global__ void slice_and_reinterpret(View<float, 1> flat) {
  const auto row = slice(reshape(flat, Extents{3, 6}), 1, full_extent);
  const auto backwards = slice(reinterpret<Triple>(row), Step{1, -1, -1});
  if (threadIdx.x < 2) backwards(threadIdx.x) += Triple{1, 2, 3} * float(threadIdx.x + 1);
}

TEST_F(Device, ViewsWorkInsideKernels) {
  device::Array<float, 1> array({18}, stream());
  device::detail::launch(slice_and_reinterpret, 1, 32, stream(), array.view());
  EXPECT_EQ(download(array.data(), 18),
            (std::vector<float>{0, 0, 0, 0, 0, 0, 2, 4, 6, 1, 2, 3, 0, 0, 0, 0, 0, 0}));
}

// This also has nvcc compile the host's fills, whose vector types and builtins it must accept.
TEST_F(Device, TheHostFillsAndBroadcastsAlike) {
  device::Array<Triple, 2> there({20, 10}, stream());
  device::Array<Triple, 1> row_there({10}, stream());
  device::fill(row_there.view(), {1, 2, 3}, stream());
  device::assign(there.view(), row_there.view(), stream());

  core::Array<Triple, 2> here({20, 10});
  core::Array<Triple, 1> row_here({10});
  core::fill(row_here.view(), {1, 2, 3});
  core::assign(here.view(), row_here.view());
  EXPECT_EQ(download(there.data(), 200), std::vector(here.data(), here.data() + 200));
}

TEST_F(Device, AFailedCallThrows) {
  EXPECT_THROW((device::Array<char, 1>({Index{1} << 50}, stream())), device::CudaError);
  cudaGetLastError();
}

#ifndef TARE_SIMULATED_CUDA
TEST_F(Device, FillsPast4GiB) {
  const Index count = (Index{1} << 32) / 12 + 1000;
  std::size_t available = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&available, &total), "cudaMemGetInfo");
  if (available < 5'000'000'000) GTEST_SKIP() << "too little device memory";
  device::Array<Triple, 1> array({count + 1}, stream());
  device::fill(slice(array.view(), Range{0, count}), {1, 2, 3}, stream());
  std::vector<Triple> expected(2000, {1, 2, 3});
  expected.push_back({0, 0, 0});
  EXPECT_EQ(download(array.data() + count - 2000, 2001), expected);

  // By rows and by words, each of which takes several launches.
  for (const Index row : {99, 1}) {
    const Index rows = count / (row + 1);
    const Triple value{4, 5, static_cast<float>(row)};
    device::fill(array.view(), {1, 2, 3}, stream());
    device::fill(wrap(array.data(), Extents{rows, row}, Strides<2>{row + 1, 1}), value, stream());
    for (const Index last : {rows / 2 + 1, rows}) {
      const auto end = download(array.data() + (last - 2) * (row + 1), 2 * (row + 1));
      for (Index k = 0; k != 2 * (row + 1); ++k)
        ASSERT_EQ(end[k], k % (row + 1) == row ? (Triple{1, 2, 3}) : value) << row;
    }
  }
}
#endif

}  // namespace
}  // namespace tare::core::testing
