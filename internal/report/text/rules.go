package text

func (p *printer) rules() {}
