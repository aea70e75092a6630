! tmr for Fortran. Each procedure does what its namesake in <tmr/tmr.h> does.
!
! Strings lose their trailing blanks. What gives a status in C is a subroutine here, with an
! optional last argument `status`. All are recursive, so that threads share no local variable.
module tmr
    use, intrinsic :: iso_c_binding
    implicit none
    private

    public :: tmr_bundle, tmr_bundle_get, tmr_bundle_start, tmr_bundle_stop, tmr_bundle_last
    public :: tmr_push, tmr_pop, tmr_count, tmr_gauge
    public :: tmr_node, tmr_here, tmr_adopt, tmr_unadopt
    public :: tmr_set, tmr_metadata, tmr_reset, tmr_write, tmr_finalize
    public :: tmr_mpi_reduce_at_finalize

    integer, parameter, public :: TMR_OK = 0, TMR_PENDING = 1, TMR_ABSENT = 2, TMR_INVALID = 3, &
                                  TMR_MISMATCH = 4, TMR_UNAVAILABLE = 5, TMR_NO_MEMORY = 6, &
                                  TMR_IO_ERROR = 7, TMR_BAD_PROFILE = 8, TMR_FINALIZED = 9, &
                                  TMR_LAUNCH_FAILED = 10

    type :: tmr_bundle
        private
        type(c_ptr) :: handle = c_null_ptr
    end type

    ! One that was never assigned is the root.
    type :: tmr_node
        private
        type(c_ptr) :: handle = c_null_ptr
    end type

    interface tmr_count
        module procedure count_int32, count_int64, count_float, count_double
    end interface

    interface tmr_gauge
        module procedure gauge_int32, gauge_int64, gauge_float, gauge_double
    end interface

    interface
        type(c_ptr) function c_bundle_get(label, components) bind(c, name="tmr_bundle_get")
            import
            character(kind=c_char), intent(in) :: label(*)
            type(c_ptr), value :: components
        end function

        integer(c_int) function c_bundle_start(bundle) bind(c, name="tmr_bundle_start")
            import
            type(c_ptr), value :: bundle
        end function

        integer(c_int) function c_bundle_stop(bundle) bind(c, name="tmr_bundle_stop")
            import
            type(c_ptr), value :: bundle
        end function

        integer(c_int) function c_bundle_last(bundle, metric, value) bind(c, name="tmr_bundle_last")
            import
            type(c_ptr), value :: bundle
            character(kind=c_char), intent(in) :: metric(*)
            real(c_double), intent(inout) :: value
        end function

        integer(c_int) function c_push(label) bind(c, name="tmr_push")
            import
            character(kind=c_char), intent(in) :: label(*)
        end function

        integer(c_int) function c_pop(label) bind(c, name="tmr_pop")
            import
            type(c_ptr), value :: label
        end function

        integer(c_int) function c_count(metric, amount) bind(c, name="tmr_count")
            import
            character(kind=c_char), intent(in) :: metric(*)
            real(c_double), value :: amount
        end function

        integer(c_int) function c_gauge(metric, value) bind(c, name="tmr_gauge")
            import
            character(kind=c_char), intent(in) :: metric(*)
            real(c_double), value :: value
        end function

        type(c_ptr) function c_here() bind(c, name="tmr_here")
            import
        end function

        integer(c_int) function c_adopt(parent) bind(c, name="tmr_adopt")
            import
            type(c_ptr), value :: parent
        end function

        integer(c_int) function c_unadopt() bind(c, name="tmr_unadopt")
            import
        end function

        integer(c_int) function c_set(setting, value) bind(c, name="tmr_set")
            import
            character(kind=c_char), intent(in) :: setting(*), value(*)
        end function

        integer(c_int) function c_metadata(key, text) bind(c, name="tmr_metadata")
            import
            character(kind=c_char), intent(in) :: key(*), text(*)
        end function

        integer(c_int) function c_reset() bind(c, name="tmr_reset")
            import
        end function

        integer(c_int) function c_write(path) bind(c, name="tmr_write")
            import
            character(kind=c_char), intent(in) :: path(*)
        end function

        integer(c_int) function c_finalize() bind(c, name="tmr_finalize")
            import
        end function

        ! In libtmr-mpi, which only a program that calls it needs.
        subroutine tmr_mpi_reduce_at_finalize() bind(c, name="tmr_mpi_ask_for_reduction_")
        end subroutine
    end interface

contains

    pure recursive function terminated(text)
        character(*), intent(in) :: text
        character(len_trim(text) + 1, c_char) :: terminated
        terminated = text
        terminated(len(terminated):) = c_null_char
    end function

    ! By value, so that the C function has been called whether or not anyone wants its answer.
    recursive subroutine give(answer, status)
        integer(c_int), value :: answer
        integer, intent(out), optional :: status
        if (present(status)) status = answer
    end subroutine

    ! ---- Bundles ----

    recursive function tmr_bundle_get(label, components) result(bundle)
        character(*), intent(in) :: label
        character(*), intent(in), optional :: components
        type(tmr_bundle) :: bundle
        character(:, c_char), allocatable, target :: list
        if (present(components)) then
            list = terminated(components)
            bundle%handle = c_bundle_get(terminated(label), c_loc(list(1:1)))
        else
            bundle%handle = c_bundle_get(terminated(label), c_null_ptr)
        end if
    end function

    recursive subroutine tmr_bundle_start(bundle, status)
        type(tmr_bundle), intent(in) :: bundle
        integer, intent(out), optional :: status
        call give(c_bundle_start(bundle%handle), status)
    end subroutine

    recursive subroutine tmr_bundle_stop(bundle, status)
        type(tmr_bundle), intent(in) :: bundle
        integer, intent(out), optional :: status
        call give(c_bundle_stop(bundle%handle), status)
    end subroutine

    recursive subroutine tmr_bundle_last(bundle, metric, value, status)
        type(tmr_bundle), intent(in) :: bundle
        character(*), intent(in) :: metric
        real(c_double), intent(inout) :: value
        integer, intent(out), optional :: status
        call give(c_bundle_last(bundle%handle, terminated(metric), value), status)
    end subroutine

    ! ---- Regions by name ----

    recursive subroutine tmr_push(label, status)
        character(*), intent(in) :: label
        integer, intent(out), optional :: status
        call give(c_push(terminated(label)), status)
    end subroutine

    recursive subroutine tmr_pop(label, status)
        character(*), intent(in), optional :: label
        integer, intent(out), optional :: status
        if (present(label)) then
            call pop_named(terminated(label), status)
        else
            call give(c_pop(c_null_ptr), status)
        end if
    end subroutine

    recursive subroutine pop_named(label, status)
        character(kind=c_char), intent(in), target :: label(*)
        integer, intent(out), optional :: status
        call give(c_pop(c_loc(label)), status)
    end subroutine

    ! ---- Numbers ----

    recursive subroutine count_int32(metric, amount, status)
        character(*), intent(in) :: metric
        integer(c_int32_t), intent(in) :: amount
        integer, intent(out), optional :: status
        call count_double(metric, real(amount, c_double), status)
    end subroutine

    recursive subroutine count_int64(metric, amount, status)
        character(*), intent(in) :: metric
        integer(c_int64_t), intent(in) :: amount
        integer, intent(out), optional :: status
        call count_double(metric, real(amount, c_double), status)
    end subroutine

    recursive subroutine count_float(metric, amount, status)
        character(*), intent(in) :: metric
        real(c_float), intent(in) :: amount
        integer, intent(out), optional :: status
        call count_double(metric, real(amount, c_double), status)
    end subroutine

    recursive subroutine count_double(metric, amount, status)
        character(*), intent(in) :: metric
        real(c_double), intent(in) :: amount
        integer, intent(out), optional :: status
        call give(c_count(terminated(metric), amount), status)
    end subroutine

    recursive subroutine gauge_int32(metric, value, status)
        character(*), intent(in) :: metric
        integer(c_int32_t), intent(in) :: value
        integer, intent(out), optional :: status
        call gauge_double(metric, real(value, c_double), status)
    end subroutine

    recursive subroutine gauge_int64(metric, value, status)
        character(*), intent(in) :: metric
        integer(c_int64_t), intent(in) :: value
        integer, intent(out), optional :: status
        call gauge_double(metric, real(value, c_double), status)
    end subroutine

    recursive subroutine gauge_float(metric, value, status)
        character(*), intent(in) :: metric
        real(c_float), intent(in) :: value
        integer, intent(out), optional :: status
        call gauge_double(metric, real(value, c_double), status)
    end subroutine

    recursive subroutine gauge_double(metric, value, status)
        character(*), intent(in) :: metric
        real(c_double), intent(in) :: value
        integer, intent(out), optional :: status
        call give(c_gauge(terminated(metric), value), status)
    end subroutine

    ! ---- Work handed to other threads ----

    recursive function tmr_here() result(node)
        type(tmr_node) :: node
        node%handle = c_here()
    end function

    recursive subroutine tmr_adopt(parent, status)
        type(tmr_node), intent(in) :: parent
        integer, intent(out), optional :: status
        call give(c_adopt(parent%handle), status)
    end subroutine

    recursive subroutine tmr_unadopt(status)
        integer, intent(out), optional :: status
        call give(c_unadopt(), status)
    end subroutine

    ! ---- The run ----

    recursive subroutine tmr_set(setting, value, status)
        character(*), intent(in) :: setting, value
        integer, intent(out), optional :: status
        call give(c_set(terminated(setting), terminated(value)), status)
    end subroutine

    recursive subroutine tmr_metadata(key, text, status)
        character(*), intent(in) :: key, text
        integer, intent(out), optional :: status
        call give(c_metadata(terminated(key), terminated(text)), status)
    end subroutine

    recursive subroutine tmr_reset(status)
        integer, intent(out), optional :: status
        call give(c_reset(), status)
    end subroutine

    recursive subroutine tmr_write(path, status)
        character(*), intent(in) :: path
        integer, intent(out), optional :: status
        call give(c_write(terminated(path)), status)
    end subroutine

    recursive subroutine tmr_finalize(status)
        integer, intent(out), optional :: status
        call give(c_finalize(), status)
    end subroutine
end module
