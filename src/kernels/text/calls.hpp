// Deduces a run-time kernel's signature, and calls it with arguments taken from a block of bytes.
namespace gpurt::detail {

template <class T>
struct TypeOf {
  static constexpr int find() {
    if constexpr (__is_enum(T)) {
      return TypeOf<__underlying_type(T)>::Code;
    } else {
      return GPURT_TYPE_STRUCT;
    }
  }
  static constexpr int Code = find();
};

// clang-format off
template <class T> struct TypeOf<const T> : TypeOf<T> {};
template <class T> struct TypeOf<volatile T> : TypeOf<T> {};
template <class T> struct TypeOf<const volatile T> : TypeOf<T> {};
template <int Type> struct Coded { static constexpr int Code = Type; };
template <> struct TypeOf<void> : Coded<GPURT_TYPE_ANY> {};
template <> struct TypeOf<char> : Coded<GPURT_TYPE_I8> {};
template <> struct TypeOf<signed char> : Coded<GPURT_TYPE_I8> {};
template <> struct TypeOf<short> : Coded<GPURT_TYPE_I16> {};
template <> struct TypeOf<int> : Coded<GPURT_TYPE_I32> {};
template <> struct TypeOf<long> : Coded<GPURT_TYPE_I64> {};
template <> struct TypeOf<long long> : Coded<GPURT_TYPE_I64> {};
template <> struct TypeOf<unsigned char> : Coded<GPURT_TYPE_U8> {};
template <> struct TypeOf<unsigned short> : Coded<GPURT_TYPE_U16> {};
template <> struct TypeOf<unsigned> : Coded<GPURT_TYPE_U32> {};
template <> struct TypeOf<unsigned long> : Coded<GPURT_TYPE_U64> {};
template <> struct TypeOf<unsigned long long> : Coded<GPURT_TYPE_U64> {};
template <> struct TypeOf<float> : Coded<GPURT_TYPE_F32> {};
template <> struct TypeOf<double> : Coded<GPURT_TYPE_F64> {};
template <> struct TypeOf<Complex<float> > : Coded<GPURT_TYPE_C32> {};
template <> struct TypeOf<Complex<double> > : Coded<GPURT_TYPE_C64> {};
template <> struct TypeOf<bool> : Coded<GPURT_TYPE_BOOL> {};

template <class T> struct Passed { static constexpr Parameter Described{TypeOf<T>::Code, 0, 0, 0, sizeof(T), 0}; };
template <class T, class = void> constexpr unsigned KnownSize = 0;
template <class T> constexpr unsigned KnownSize<T, decltype(void(sizeof(T)))> = sizeof(T);
template <class T> struct Passed<T*> { static constexpr Parameter Described{TypeOf<T>::Code, 1, 0, KnownSize<T>, sizeof(T*), 0}; };
template <class T, int Rank> struct Passed<View<T, Rank> > { static constexpr Parameter Described{TypeOf<T>::Code, 0, Rank, sizeof(T), sizeof(View<T, Rank>), 0}; };
template <class T> struct Passed<T&> { static_assert(sizeof(T) == 0, "gpurt: a kernel cannot take a reference; take a value or a pointer"); };
template <unsigned... Place> struct Places {};
template <unsigned Count, unsigned... Place> struct CountUp : CountUp<Count - 1, Count - 1, Place...> {};
template <unsigned... Place> struct CountUp<0, Place...> { using Type = Places<Place...>; };
// clang-format on

// The numbers of a gpurt::Values, while they are reduced.
template <class T, unsigned Count>
struct Numbers {
  T each[Count];
};

template <class T, unsigned Count>
GPURT_HOST_DEVICE Numbers<T, Count> combineAs(unsigned reductions, Numbers<T, Count> a, Numbers<T, Count> b) {
  for (unsigned place = 0; place < Count; ++place)
    a.each[place] = combineAs(reductionAt(reductions, place), a.each[place], b.each[place]);
  return a;
}

template <class T>
struct Returning {
  static constexpr int Code = TypeOf<T>::Code;
  static constexpr unsigned Count = 0;
  using Value = T;
};

template <class First, class... Rest>
struct Returning<Values<First, Rest...>> {
  static constexpr unsigned Count = 1 + sizeof...(Rest);
  static constexpr int Code = ((TypeOf<Rest>::Code == TypeOf<First>::Code) && ... && (Count <= MostValues))
                                  ? TypeOf<First>::Code
                                  : int{GPURT_TYPE_ANY};
  using Value = Numbers<First, Count>;
};

template <class Pointer>
struct Kernel;

template <class Result, class... P>
struct Kernel<Result (*)(P...) noexcept> : Kernel<Result (*)(P...)> {};

template <class Result, class... P>
struct Kernel<Result (*)(P...)> {
  static_assert(sizeof...(P) <= MostParameters,
                "gpurt: a kernel takes at most 135 parameters; group some in a struct");
  static_assert((__is_trivially_copyable(P) && ...),
                "gpurt: a kernel's parameters must be plain values or pointers; a team comes first, as a "
                "const gpurt::Team&");

  static constexpr int Returned = Returning<Result>::Code;
  static constexpr unsigned ResultCount = Returning<Result>::Count;
  static constexpr bool Reducible = Returned == GPURT_TYPE_I32 || Returned == GPURT_TYPE_I64 ||
                                    Returned == GPURT_TYPE_U32 || Returned == GPURT_TYPE_U64 ||
                                    Returned == GPURT_TYPE_F32 || Returned == GPURT_TYPE_F64;
  using Value = typename Either<Reducible, typename Returning<Result>::Value, int>::Type;

  // Each parameter starts on a multiple of 8 bytes.
  static constexpr unsigned roomOf(unsigned bytes) { return (bytes + 7) / 8 * 8; }
  static constexpr unsigned offsetOf(unsigned place) {
    const unsigned sizes[] = {sizeof(P)..., 0};
    unsigned offset = 0;
    for (unsigned before = 0; before < place; ++before) offset += roomOf(sizes[before]);
    return offset;
  }

  static constexpr Signature describe() {
    Signature signature{Reducible ? Returned : int{GPURT_TYPE_ANY},
                        ResultCount,
                        sizeof...(P),
                        0,
                        offsetOf(sizeof...(P)),
                        {Passed<P>::Described...},
                        0};
    for (unsigned place = 0, offset = 0; place < sizeof...(P); ++place) {
      Parameter& parameter = signature.parameters[place];
      parameter.offset = offset;
      offset += roomOf(parameter.bytes);
      const bool integer = !parameter.isPointer && parameter.viewRank == 0 &&
                           parameter.type >= GPURT_TYPE_I8 && parameter.type <= GPURT_TYPE_U64;
      if (integer && place == signature.indices && place < MostRank) ++signature.indices;
    }
    return signature;
  }

  struct Arguments {
    static_assert(offsetOf(sizeof...(P)) <= MostArgumentBytes,
                  "gpurt: the parameters exceed 3,968 bytes; pass a pointer");
    uint64_t words[offsetOf(sizeof...(P)) / 8 + 1];
  };

  template <class T, unsigned Place, unsigned Rank, class Index>
  GPURT_HOST_DEVICE static T argument(const Arguments& arguments, Index i, const int64_t* at) {
    if constexpr (Place < Rank) {
      return static_cast<T>(indexOn<Place>(i, at));
    } else {
      constexpr unsigned Word = offsetOf(Place) / 8;
      T value;
      GPURT_DETAIL_COPY_BYTES(static_cast<void*>(&value), arguments.words + Word, sizeof value);
      return value;
    }
  }

  template <auto Function, unsigned Rank, class Index, unsigned... Place>
  GPURT_HOST_DEVICE static Result callAt(const Arguments& arguments, Index i, const int64_t* at,
                                         Places<Place...>) {
    return Function(argument<P, Place, Rank>(arguments, i, at)...);
  }

  // `i` stands in for at[0]. It does nothing where the signature rules the call out, which the library then
  // never asks for.
  template <auto Function, unsigned Rank, class Index>
  GPURT_HOST_DEVICE static Value call(const Arguments& arguments, Index i, const int64_t* at) {
    static_assert(describe().indices != 0, "gpurt: a kernel's first parameter must be an integer, the index");
    using All = typename CountUp<sizeof...(P)>::Type;
    if constexpr (Rank > describe().indices) {
      return {};
    } else if constexpr (!Reducible) {
      callAt<Function, Rank>(arguments, i, at, All{});
      return {};
    } else if constexpr (ResultCount == 0) {
      return callAt<Function, Rank>(arguments, i, at, All{});
    } else {
      return sameBits<Value>(callAt<Function, Rank>(arguments, i, at, All{}));
    }
  }
};

}  // namespace gpurt::detail
